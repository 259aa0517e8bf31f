// The host tells the runtime how many iterations a kernel's loop has. Clang computes that even if the bounds
// have crossed, so an empty loop would get billions of threads.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

void bound_trip_count(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  const clang::OpenMPDirectiveKind kind = directive.getDirectiveKind();
  const bool is_over_teams = clang::isOpenMPDistributeDirective(kind) || clang::isOpenMPTeamsDirective(kind);
  auto *nest = llvm::dyn_cast<clang::OMPLoopDirective>(&directive);
  if (nest == nullptr || nest->getNumIterations() == nullptr || nest->getPreCond() == nullptr ||
      !is_over_teams)
    return;
  // The test of a loop that depends on another needs the counters, and that of iterators may have effects.
  const auto is_plain = [](const clang::Expr *counter) { return counter->getType()->isScalarType(); };
  if (llvm::any_of(nest->finals_conditions(), [](const clang::Expr *test) { return test != nullptr; }) ||
      !llvm::all_of(nest->counters(), is_plain))
    return;
  clang::Expr *count = nest->getNumIterations();
  const clang::QualType type = count->getType().getUnqualifiedType();
  if (count->isGLValue())
    count = clang::ImplicitCastExpr::Create(context, type, clang::CK_LValueToRValue, count, nullptr,
                                            clang::VK_PRValue, {});
  // To the runtime, 0 means that the count is unknown.
  clang::Expr *one =
      clang::IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(type), 1), type, {});
  compat::set_iteration_count(
      *nest, new (context) clang::ConditionalOperator(nest->getPreCond(), {}, count, {}, one, type,
                                                      clang::VK_PRValue, clang::OK_Ordinary));
}

} // namespace ferry::front_end
