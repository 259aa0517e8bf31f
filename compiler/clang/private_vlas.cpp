// Clang makes no room in a task for a firstprivate array of run-time length. Such a target construct blocks,
// as a deferred task may always run at once.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

void block_with_private_vla(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  const auto is_vla = [](const clang::ValueDecl *variable) {
    return variable != nullptr && variable->getType().getNonReferenceType()->isVariableArrayType();
  };
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()) ||
      llvm::none_of(variables_in<clang::OMPFirstprivateClause>(directive), is_vla))
    return;
  if (directive.hasClausesOfKind<clang::OMPDependClause>())
    return refuse(
        context, directive.getBeginLoc(),
        "clang cannot give a target task a firstprivate array of run-time length; map it with 'to'");
  drop_nowait(context, directive);
}

} // namespace ferry::front_end
