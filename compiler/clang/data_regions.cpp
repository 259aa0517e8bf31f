// In a lambda, clang looks up the variables of a `target data` region only when the lambda's captures are no
// longer visible. It then crashes, or uses new static variables in their place. Other directives look their
// variables up in time, so the region is put inside a `loop` directive, which has no other effect when its
// body is not a loop.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

llvm::MapVector<clang::VarDecl *, clang::Expr *> find_used_captures(clang::OMPExecutableDirective &directive,
                                                                    const clang::CXXRecordDecl &lambda) {
  llvm::MapVector<clang::VarDecl *, clang::Expr *> variables;
  const auto note = [&](clang::Stmt &statement) {
    auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement);
    auto *variable = name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    const auto is_of_variable = [variable](const clang::LambdaCapture &capture) {
      return capture.capturesVariable() && capture.getCapturedVar() == variable;
    };
    if (variable != nullptr && name->refersToEnclosingVariableOrCapture() &&
        llvm::any_of(lambda.captures(), is_of_variable))
      variables.insert({variable->getCanonicalDecl(), name});
  };
  for (clang::OMPClause *clause : directive.clauses())
    for (clang::Stmt *part : clause->children())
      inspect(part, note);
  for (clang::Expr *captured : directive.getInnermostCapturedStmt()->capture_inits())
    inspect(captured, note);
  return variables;
}

} // namespace

clang::Stmt *wrap_data_regions(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                               clang::CXXMethodDecl &lambda) {
  const clang::SourceLocation place = directive.getBeginLoc();
  llvm::SmallVector<clang::CapturedStmt::Capture> captures;
  llvm::SmallVector<clang::Expr *> values;
  for (const auto &[variable, name] : find_used_captures(directive, *lambda.getParent())) {
    captures.emplace_back(place, clang::CapturedStmt::VCK_ByRef, variable);
    values.push_back(name);
  }
  // Nothing is outlined, so the new region needs no record of its own.
  auto *record =
      const_cast<clang::RecordDecl *>(directive.getInnermostCapturedStmt()->getCapturedRecordDecl());
  auto *region = clang::CapturedStmt::Create(context, &directive, clang::CR_OpenMP, captures, values,
                                             clang::CapturedDecl::Create(context, &lambda, 0), record);
  region->getCapturedDecl()->setBody(&directive);
  clang::OMPLoopDirective::HelperExprs no_loop;
  no_loop.clear(1);
  return clang::OMPGenericLoopDirective::Create(context, place, directive.getEndLoc(), 1, {}, region,
                                                no_loop);
}

} // namespace ferry::front_end
