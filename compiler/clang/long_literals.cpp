// A literal such as `0.5_wp` or `1.0i` passes a `long double` to its operator, and a GPU has no such type.
// Only the optimiser would remove that call, so here the literal gets its value.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

namespace {

/// A template's instance has a plain call in place of the literal.
bool is_long_literal(const clang::Expr *value) {
  if (const auto *argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(value))
    value = argument->getExpr()->IgnoreParenImpCasts();
  const auto *call = llvm::dyn_cast<clang::CallExpr>(value);
  const clang::FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && callee->getLiteralIdentifier() != nullptr && call->getNumArgs() == 1 &&
         call->getArg(0)->getType()->isRealFloatingType();
}

} // namespace

void fold_long_literal(clang::ASTContext &context, clang::Stmt *&statement) {
  auto *value = llvm::dyn_cast<clang::Expr>(statement);
  if (value == nullptr || !is_long_literal(value) || !value->isPRValue() || value->isValueDependent())
    return;
  if (clang::Expr::EvalResult result; value->EvaluateAsConstantExpr(result, context))
    statement = clang::ConstantExpr::Create(context, value, result.Val);
}

} // namespace ferry::front_end
