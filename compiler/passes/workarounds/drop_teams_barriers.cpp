// Flang 22 ends a `teams` reduction on the host with a barrier. Libomp has it wait for the team's other
// threads, which do not run outside a parallel region.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool drop_teams_barriers(llvm::Module &module) {
  bool changed = false;
  for (const llvm::CallInst *fork : calls_to(module, "__kmpc_fork_teams"))
    for (llvm::CallInst *barrier :
         calls_in(expect<llvm::Function>(*fork->getArgOperand(microtask_argument)), "__kmpc_barrier")) {
      barrier->eraseFromParent();
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
