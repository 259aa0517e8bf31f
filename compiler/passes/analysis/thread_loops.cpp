#include "compiler/passes/analysis/thread_loops.h"

#include "compiler/passes/ir.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace ferry::passes {

llvm::SmallVector<llvm::Loop *> list_thread_loops(const llvm::LoopInfo &loops) {
  llvm::SmallVector<llvm::Loop *> found;
  for (llvm::Loop *loop : loops.getLoopsInPreorder())
    if (llvm::findOptionMDForLoop(loop, thread_loop_mark) != nullptr)
      found.push_back(loop);
  return found;
}

bool has_small_body(const llvm::Loop &loop) {
  constexpr unsigned most_operations = 60;
  constexpr unsigned most_accesses = 12;
  unsigned operations = 0;
  unsigned accesses = 0;
  for (const llvm::BasicBlock *block : loop.blocks())
    for (const llvm::Instruction &instruction : *block) {
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call != nullptr && call->getCalledOperand()->getName() != query::loop_form &&
          (!llvm::isa<llvm::IntrinsicInst>(call) || call->isConvergent()))
        return false;
      // A floating-point division is a routine of many instructions.
      const bool is_slow = instruction.getOpcode() == llvm::Instruction::FDiv;
      const bool is_free =
          llvm::isa<llvm::CastInst, llvm::GetElementPtrInst, llvm::PHINode, llvm::NoAliasScopeDeclInst>(
              instruction) ||
          instruction.isTerminator() || instruction.isLifetimeStartOrEnd();
      operations += is_slow ? most_operations / 4 : is_free ? 0 : 1;
      accesses += llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) ? 1 : 0;
    }
  return loop.isInnermost() && operations <= most_operations && accesses <= most_accesses;
}

} // namespace ferry::passes
