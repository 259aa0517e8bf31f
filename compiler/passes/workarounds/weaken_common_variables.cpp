// The device links of clang 19 and 22 keep the first definition of a common variable, even if a later file
// has its initial values. A weak one gives way.
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool weaken_common_variables(llvm::Module &module) {
  bool changed = false;
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.hasCommonLinkage()) {
      variable.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
