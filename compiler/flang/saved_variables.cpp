// LLVM lists no variable of internal linkage among a program's offload entries. A saved local variable with
// `declare target` would so have no device copy, and `target update` would pass it by.
#include "compiler/flang/steps.h"

namespace ferry::fortran {

// The symbol has the names of the procedure and its module in it, so no other file defines it.
void export_saved_variables(mlir::ModuleOp module) {
  for (LLVM::GlobalOp variable : module.getOps<LLVM::GlobalOp>())
    if (variable.getLinkage() == LLVM::Linkage::Internal &&
        llvm::cast<omp::DeclareTargetInterface>(*variable).isDeclareTarget())
      variable.setLinkage(LLVM::Linkage::External);
}

} // namespace ferry::fortran
