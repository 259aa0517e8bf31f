// In a collapsed nest, a loop's bounds may depend on an outer counter. Clang computes such a loop's final
// counter from the outer counter's value past its end. Here the loop is instead run once more, with no body,
// for the outer counters' last values.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

void correct_last_counters(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  auto *nest = llvm::dyn_cast<clang::OMPLoopDirective>(&directive);
  if (nest == nullptr)
    return;
  const clang::SourceLocation place = nest->getBeginLoc();
  const auto correct = [&](unsigned depth, clang::Stmt *statement) {
    auto *loop = llvm::dyn_cast<clang::ForStmt>(statement);
    if (loop == nullptr || nest->dependent_counters()[depth] == nullptr || nest->finals()[depth] == nullptr ||
        !llvm::isa_and_nonnull<clang::Expr>(loop->getInit()))
      return false;
    clang::Expr *iteration = nest->getIterationVariable();
    clang::Expr *last =
        clang::ImplicitCastExpr::Create(context, iteration->getType(), clang::CK_IntegralCast,
                                        nest->getLastIteration(), nullptr, clang::VK_PRValue, {});
    llvm::SmallVector<clang::Stmt *> steps{
        clang::BinaryOperator::Create(context, iteration, last, clang::BO_Assign, iteration->getType(),
                                      clang::VK_PRValue, clang::OK_Ordinary, place, {})};
    llvm::append_range(steps, nest->updates().take_front(depth));
    steps.push_back(new (context)
                        clang::ForStmt(context, loop->getInit(), loop->getCond(), nullptr, loop->getInc(),
                                       new (context) clang::NullStmt(place), place, place, place));
    // The outer counters may have had their own final values already.
    llvm::append_range(steps, nest->finals().take_front(depth));
    steps.push_back(new (context) clang::NullStmt(place));
    compat::final_values_of(*nest)[depth] = new (context) clang::StmtExpr(
        clang::CompoundStmt::Create(context, steps, {}, place, place), context.VoidTy, place, place, 0);
    return false;
  };
  clang::OMPLoopBasedDirective::doForAllLoops(nest->getRawStmt(), /*TryImperfectlyNestedLoops=*/true,
                                              nest->getLoopsNumber(), correct);
}

} // namespace ferry::front_end
