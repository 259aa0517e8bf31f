// On x86-64, clang takes an array of 16 bytes or more to be aligned to 16, but gives a task's copy of it only
// its elements' alignment. The copy does get an alignment that its variable states.
#include "compiler/clang/repairs.h"

#include <clang/AST/Attr.h>

namespace ferry::front_end {
namespace {

void state_alignment(clang::ASTContext &context, const clang::ValueDecl *declaration) {
  const auto *array = llvm::dyn_cast_or_null<clang::VarDecl>(declaration);
  if (array == nullptr || !array->getType()->isConstantArrayType() || array->isTemplated() ||
      array->hasAttr<clang::AlignedAttr>() ||
      context.getDeclAlign(array) <= context.getTypeAlignInChars(array->getType()))
    return;
  auto *bytes = clang::IntegerLiteral::Create(
      context, context.MakeIntValue(context.getDeclAlign(array).getQuantity(), context.IntTy), context.IntTy,
      array->getLocation());
  const_cast<clang::VarDecl *>(array)->addAttr(
      clang::AlignedAttr::CreateImplicit(context, /*IsAlignmentExpr=*/true, bytes));
}

} // namespace

void align_task_arrays(clang::ASTContext &context, const clang::OMPExecutableDirective &directive) {
  if (!clang::isOpenMPTaskingDirective(directive.getDirectiveKind()) &&
      !clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    return;
  for (const auto &variables : {variables_in<clang::OMPPrivateClause>(directive),
                                variables_in<clang::OMPFirstprivateClause>(directive),
                                variables_in<clang::OMPLastprivateClause>(directive)})
    for (const clang::ValueDecl *variable : variables)
      state_alignment(context, variable);
}

} // namespace ferry::front_end
