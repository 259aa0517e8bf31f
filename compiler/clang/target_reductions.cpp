// For `in_reduction` on a target construct, clang 19 and 22 ask for the thread's copy and then work on the
// original. So such constructs must take turns: each blocks, as a deferred task may always run at once, and
// holds a lock.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

clang::Stmt *serialize_target_reduction(clang::ASTContext &context,
                                        clang::OMPExecutableDirective &directive) {
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()) ||
      !directive.hasClausesOfKind<clang::OMPInReductionClause>())
    return &directive;
  drop_nowait(context, directive);
  const clang::SourceLocation place = directive.getBeginLoc();
  clang::Stmt *locked = clang::OMPCriticalDirective::Create(
      context, {&context.Idents.get("ferry_target_reduction"), place}, place, place, {}, &directive);
  const auto dependences =
      llvm::to_vector(llvm::make_filter_range(directive.clauses(), llvm::IsaPred<clang::OMPDependClause>));
  if (dependences.empty())
    return locked;
  // Its predecessors may want the lock too, so it waits for them first.
  clang::Stmt *wait = clang::OMPTaskwaitDirective::Create(context, place, place, dependences);
  return clang::CompoundStmt::Create(context, {wait, locked}, {}, place, place);
}

} // namespace ferry::front_end
