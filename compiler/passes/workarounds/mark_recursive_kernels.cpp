// If a target region calls the function that it is in, clang 19 and 22 generate its kernel twice, and leave
// the copy that the host launches without the attribute of a kernel.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool mark_recursive_kernels(llvm::Module &module) {
  bool changed = false;
  for (llvm::CallInst *start : calls_to(module, "__kmpc_target_init")) {
    llvm::Function &kernel = *start->getFunction();
    if (is_kernel(kernel))
      continue;
    kernel.addFnAttr("kernel");
    kernel.setCallingConv(llvm::CallingConv::PTX_Kernel);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
