// Tells the host that the image has Fortran kernels, for which there is no CPU image.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/images.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {

bool mark_fortran_image(llvm::Module &module) {
  if (module.getNamedGlobal(contract::fortran_mark) != nullptr)
    return false;
  llvm::appendToUsed(module, {add_host_visible(module, contract::fortran_mark,
                                               llvm::IRBuilder<>(module.getContext()).getInt32(1))});
  return true;
}

} // namespace ferry::passes
