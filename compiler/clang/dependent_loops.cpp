// In a collapsed nest, a loop's bounds may depend on an outer counter. Clang counts such a loop's iterations
// from the extremes of its bounds, in unsigned arithmetic, and assumes that there are some.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

clang::BinaryOperator *as_operation(clang::Expr *value, clang::BinaryOperatorKind kind) {
  auto *operation = llvm::dyn_cast<clang::BinaryOperator>(value->IgnoreParenCasts());
  return operation != nullptr && operation->getOpcode() == kind ? operation : nullptr;
}

clang::Expr *cast_to(clang::ASTContext &context, clang::Expr *value, clang::QualType type) {
  if (value->isGLValue())
    value = clang::ImplicitCastExpr::Create(context, value->getType().getUnqualifiedType(),
                                            clang::CK_LValueToRValue, value, nullptr, clang::VK_PRValue, {});
  return clang::ImplicitCastExpr::Create(context, type, clang::CK_IntegralCast, value, nullptr,
                                         clang::VK_PRValue, {});
}

clang::Expr *make_zero(clang::ASTContext &context, clang::QualType type) {
  return clang::IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(type), 0), type, {});
}

clang::Expr *test_not_negative(clang::ASTContext &context, clang::Expr *value) {
  const clang::QualType type =
      context.getIntTypeForBitwidth(context.getIntWidth(value->getType()), /*Signed=*/1);
  return clang::BinaryOperator::Create(context, cast_to(context, value, type), make_zero(context, type),
                                       clang::BO_GE, context.getLogicalOperationType(), clang::VK_PRValue,
                                       clang::OK_Ordinary, {}, {});
}

/// A count is a span divided by the step. False if this one has another form.
bool clamp_span(clang::ASTContext &context, clang::Expr *count) {
  clang::BinaryOperator *division = as_operation(count, clang::BO_Div);
  if (division == nullptr)
    return false;
  clang::Expr *span = division->getLHS();
  division->setLHS(new (context) clang::ConditionalOperator(
      test_not_negative(context, span), {}, span, {}, make_zero(context, span->getType()), span->getType(),
      clang::VK_PRValue, clang::OK_Ordinary));
  return true;
}

/// Clang keeps the value in a variable, unless it is a constant.
clang::Expr *find_last_iteration(const clang::OMPLoopDirective &nest) {
  const auto *variable = llvm::dyn_cast_if_present<clang::VarDecl>(named_variable(nest.getLastIteration()));
  return variable != nullptr ? const_cast<clang::Expr *>(variable->getInit()) : nest.getLastIteration();
}

/// Clang runs the loop for the most iterations that it can have, and tests its condition in each. `!=` would
/// leave out only one. False if the loop has another form.
bool order_comparison(clang::BinaryOperator &condition, const clang::Expr &counter, clang::Expr &update) {
  const clang::BinaryOperator *assignment = as_operation(&update, clang::BO_Assign);
  if (assignment == nullptr)
    return false;
  const bool ascends = as_operation(assignment->getRHS(), clang::BO_Add) != nullptr;
  const bool has_counter_left = named_variable(condition.getLHS()) == named_variable(&counter);
  condition.setOpcode(ascends == has_counter_left ? clang::BO_LT : clang::BO_GT);
  return ascends || as_operation(assignment->getRHS(), clang::BO_Sub) != nullptr;
}

} // namespace

void repair_dependent_loops(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  auto *nest = llvm::dyn_cast<clang::OMPLoopDirective>(&directive);
  if (nest == nullptr || find_last_iteration(*nest) == nullptr)
    return;
  // The last iteration is the product of the loops' counts, from the outermost, less 1.
  const clang::BinaryOperator *product = as_operation(find_last_iteration(*nest), clang::BO_Sub);
  bool has_clamped = false;
  for (unsigned depth = nest->getLoopsNumber() - 1; depth != 0 && product != nullptr; --depth) {
    product = as_operation(product->getLHS(), clang::BO_Mul);
    const clang::Expr *condition = nest->finals_conditions()[depth];
    if (condition == nullptr || product == nullptr)
      continue;
    clang::BinaryOperator *inequality = as_operation(const_cast<clang::Expr *>(condition), clang::BO_NE);
    if (inequality != nullptr &&
        !order_comparison(*inequality, *nest->counters()[depth], *nest->updates()[depth]))
      refuse(context, condition->getBeginLoc(),
             "clang miscounts a collapsed loop with '!=' whose bounds depend on an outer loop; compare with "
             "'<' or '>'");
    has_clamped |= clamp_span(context, product->getRHS());
  }
  if (has_clamped)
    compat::set_precondition(
        *nest, clang::BinaryOperator::Create(context, nest->getPreCond(),
                                             test_not_negative(context, nest->getLastIteration()),
                                             clang::BO_LAnd, context.getLogicalOperationType(),
                                             clang::VK_PRValue, clang::OK_Ordinary, {}, {}));
}

} // namespace ferry::front_end
