// A GPU has no `long double`. A program's use of it is refused, unless the optimiser has removed it.
#include "compiler/passes/analysis/long_doubles.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool refuse_long_doubles(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    const auto found = llvm::find_if(llvm::instructions(function), uses_long);
    if (found == llvm::inst_end(function))
      continue;
    refuse(*found, "a GPU has no 'long double'; use 'double' here, also for constants such as 1.0L");
    // The body is removed, since the back end still runs after the error and would abort on it.
    const auto linkage = function.getLinkage();
    function.deleteBody();
    if (!passes_long(function)) {
      llvm::IRBuilder<>(llvm::BasicBlock::Create(module.getContext(), "", &function)).CreateUnreachable();
      function.setLinkage(linkage);
    }
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
