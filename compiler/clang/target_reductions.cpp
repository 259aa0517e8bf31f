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
  // While it waits for its dependences, the thread may run a task that wants the lock too.
  if (directive.hasClausesOfKind<clang::OMPDependClause>())
    return &directive;
  const clang::SourceLocation place = directive.getBeginLoc();
  return clang::OMPCriticalDirective::Create(context, {&context.Idents.get("ferry_target_reduction"), place},
                                             place, place, {}, &directive);
}

} // namespace ferry::front_end
