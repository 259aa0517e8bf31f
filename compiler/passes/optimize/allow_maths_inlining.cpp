// Undoes delay_maths_inlining, once each file has been optimised.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool allow_maths_inlining(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    if (!function.hasFnAttribute(attribute::delayed_inlining))
      continue;
    function.removeFnAttr(attribute::delayed_inlining);
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
