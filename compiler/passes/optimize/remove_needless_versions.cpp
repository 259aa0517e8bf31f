// A specialized version that assumes nothing is the same as the general one.
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/launch_program.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool remove_needless_versions(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *kernel : list_specialized_kernels(module)) {
    if (!LaunchProgram(*kernel).steps().empty())
      continue;
    kernel->eraseFromParent();
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
