// A specialized version that assumes nothing is the same as the general one, and a preloaded version is only
// the model of its specialized one.
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/launch_program.h"
#include "compiler/passes/passes.h"
#include "include/contract/preloads.h"

namespace ferry::passes {
namespace {

/// A Fortran construct uploads its descriptors, so a third version would hardly ever run.
bool is_superseded(const llvm::Function &kernel) {
  llvm::StringRef general = kernel.getName();
  general.consume_back(contract::specialized_suffix);
  return kernel.hasFnAttribute(attribute::fortran) &&
         kernel.getParent()->getNamedGlobal((general + contract::preloads_suffix).str()) != nullptr;
}

} // namespace

bool remove_needless_versions(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *kernel : list_kernels(module)) {
    if (kernel->hasFnAttribute(attribute::specialized)) {
      LaunchProgram program(*kernel);
      if (!program.steps().empty() && !is_superseded(*kernel))
        continue;
      program.truncate(0);
      program.store();
    } else if (kernel->hasFnAttribute(attribute::preloaded)) {
      erase_kernel_facts(*kernel);
    } else {
      continue;
    }
    kernel->eraseFromParent();
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
