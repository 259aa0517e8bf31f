// Clang passes -1 both for `device(omp_initial_device)` and for no clause at all.
#include "compiler/clang/repairs.h"
#include "include/contract/construct_arguments.h"

namespace ferry::front_end {

void mark_named_device(clang::OMPExecutableDirective &directive, const Builder &builder) {
  const clang::OpenMPDirectiveKind kind = directive.getDirectiveKind();
  if (!clang::isOpenMPTargetExecutionDirective(kind) && !clang::isOpenMPTargetDataManagementDirective(kind))
    return;
  for (clang::OMPClause *clause : directive.clauses())
    if (llvm::isa<clang::OMPDeviceClause>(clause))
      for (clang::Stmt *&number : clause->children())
        number = builder.combine(builder.number(llvm::cast<clang::Expr>(number)), clang::BO_Add,
                                 builder.number(abi::named_device_offset));
}

} // namespace ferry::front_end
