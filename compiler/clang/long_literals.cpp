// A literal such as `0.5_wp` or `1.0i` passes a `long double` to its operator, and a GPU has no such type.
// Only the optimiser would remove that call, so here the literal gets its value.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

void fold_long_literal(clang::ASTContext &context, clang::Stmt *&statement) {
  // A template's instance has a plain call in place of the literal.
  auto *call = llvm::dyn_cast<clang::CallExpr>(statement);
  const clang::FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || callee->getLiteralIdentifier() == nullptr || call->getNumArgs() != 1 ||
      !call->getArg(0)->getType()->isRealFloatingType() || !call->isPRValue() || call->isValueDependent())
    return;
  if (clang::Expr::EvalResult result; call->EvaluateAsConstantExpr(result, context))
    statement = clang::ConstantExpr::Create(context, call, result.Val);
}

} // namespace ferry::front_end
