// A GPU moves 16 bytes in one instruction, but only where it knows them to be aligned.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool align_arrays(llvm::Module &module) {
  const llvm::Align widest_access(16);
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(function))
      if (variable->getAllocatedType()->isArrayTy() && size_of(*variable) >= widest_access.value() &&
          variable->getAlign() < widest_access) {
        variable->setAlignment(widest_access);
        changed = true;
      }
  return changed;
}

} // namespace ferry::passes
