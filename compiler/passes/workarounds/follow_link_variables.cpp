// A `declare target link` variable is where its reference pointer points. Flang 22 follows that in a target
// region, but lets a procedure use the image's own copy, which nothing ever fills.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool follow_link_variables(llvm::Module &module) {
  bool changed = false;
  for (llvm::GlobalVariable &variable : module.globals()) {
    llvm::GlobalVariable *pointer = module.getNamedGlobal((variable.getName() + "_decl_tgt_ref_ptr").str());
    if (pointer == nullptr)
      continue;
    reach_through_pointer(variable, *pointer);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
