// Flang 22 gives its variables no alignment. The optimiser then takes a large one to be aligned to 16 bytes,
// but the code generator declares it with its element's alignment, and a wide access would fault.
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool align_static_variables(llvm::Module &module) {
  bool changed = false;
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.hasInitializer() && !variable.getAlign() && !variable.hasAppendingLinkage()) {
      variable.setAlignment(module.getDataLayout().getPreferredAlign(&variable));
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
