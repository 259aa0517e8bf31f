// In `atomic compare capture`, clang 19 and 22 give a signed `r` of `r = x == e` the value -1 for true.
// Before the optimiser has run, nothing else extends an exchange's success with its sign.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {

bool extend_comparison_results(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::SExtInst *result : list_all<llvm::SExtInst>(function)) {
      auto *success = llvm::dyn_cast<llvm::ExtractValueInst>(result->getOperand(0));
      if (success == nullptr || !success->getType()->isIntegerTy(1) ||
          !llvm::isa<llvm::AtomicCmpXchgInst>(success->getAggregateOperand()))
        continue;
      llvm::ReplaceInstWithInst(result, new llvm::ZExtInst(success, result->getType()));
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
