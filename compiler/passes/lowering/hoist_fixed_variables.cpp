// Moves the variables of a fixed size into their function's frame. Fortran keeps no variable from one round
// of a loop to the next, so one place serves all.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool hoist_fixed_variables(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    llvm::BasicBlock &entry = function.getEntryBlock();
    const auto variables = list_all<llvm::AllocaInst>(function);
    for (llvm::AllocaInst *variable : variables)
      if (size_of(*variable) && variable != &entry.front())
        variable->moveBefore(entry, entry.begin());
    if (!llvm::all_of(variables, std::mem_fn(&llvm::AllocaInst::isStaticAlloca)))
      continue;
    for (llvm::IntrinsicInst *call : list_all<llvm::IntrinsicInst>(function))
      if (call->getIntrinsicID() == llvm::Intrinsic::stackrestore)
        call->eraseFromParent();
    for (llvm::IntrinsicInst *call : list_all<llvm::IntrinsicInst>(function))
      if (call->getIntrinsicID() == llvm::Intrinsic::stacksave && call->use_empty())
        call->eraseFromParent();
  }
  return true;
}

} // namespace ferry::passes
