// Flang 22 exports its GPU procedures from the image, so the link would compile even those that no kernel
// calls.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool hide_procedures(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !function.hasLocalLinkage() && !is_kernel(function))
      function.setVisibility(llvm::GlobalValue::HiddenVisibility);
  return true;
}

} // namespace ferry::passes
