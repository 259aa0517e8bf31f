#include "compiler/clang/unnamed_types.h"

#include <clang/Basic/SourceManager.h>

namespace ferry::front_end {

unsigned UnnamedTypes::choose_number(const clang::CXXRecordDecl &record) {
  // Further types of the same line, as in other headers, are told apart by their order in the source.
  constexpr unsigned step = 100'000;
  const clang::DeclContext *scope = record.getDeclContext();
  while (llvm::isa<clang::CapturedDecl>(scope))
    scope = scope->getParent();
  scope = scope->getRedeclContext()->getPrimaryContext();
  unsigned number =
      std::max(record.getASTContext().getSourceManager().getPresumedLineNumber(record.getLocation()), 1U);
  while (!taken_.insert({scope, number}).second)
    number += step;
  return number;
}

void UnnamedTypes::give_name(clang::CXXRecordDecl &record, Identities &identities) {
  if (record.hasNameForLinkage() || record.isAnonymousStructOrUnion() || record.isDependentContext() ||
      (record.isLambda() ? record.getLambdaManglingNumber() != 0 : record.isExternallyVisible()))
    return;
  // The identity must not depend on whether it is first asked for before this or after.
  identities.of(record);
  if (!record.isLambda()) {
    record.setDeclName(&record.getASTContext().Idents.get("$line" + std::to_string(choose_number(record))));
    return;
  }
  clang::CXXRecordDecl::LambdaNumbering numbering = record.getLambdaNumbering();
  numbering.ManglingNumber = choose_number(record);
  numbering.HasKnownInternalLinkage = true;
  record.setLambdaNumbering(numbering);
}

} // namespace ferry::front_end
