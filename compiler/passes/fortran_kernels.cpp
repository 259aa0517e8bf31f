// Says in a module that it is flang's. The host learns that the image has Fortran, and the link learns which
// kernels are flang's.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "runtime/device/contract.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {

bool mark_fortran_kernels(llvm::Module &module) {
  if (module.getNamedGlobal(contract::fortran_mark) != nullptr) return false;
  llvm::appendToUsed(module, {add_host_visible(module, contract::fortran_mark,
                                               llvm::IRBuilder<>(module.getContext()).getInt32(1))});
  for (llvm::Function *kernel : list_kernels(module)) kernel->addFnAttr(attribute::fortran);
  return true;
}

} // namespace ferry::passes
