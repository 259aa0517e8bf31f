// A thread that spins until another of its warp has written a flag must let the other thread run. CUDA 13's
// assembler ensures that only for some forms of such a loop, so each spin loop gets a short sleep.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// A compare-and-swap of a value just read is not a wait: it fails only if another thread has made progress.
bool is_poll(const llvm::Instruction &instruction) {
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return !load->isSimple();
  if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return !update->use_empty();
  const auto *swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
  return swap != nullptr &&
         (llvm::isa<llvm::Constant>(swap->getCompareOperand()) || swap->getFunction()->hasOptNone());
}

/// Whether the loop polls a fixed address, and does nothing else to memory that other threads see.
bool only_polls(const llvm::Loop &loop) {
  bool polls = false;
  for (const llvm::BasicBlock *block : loop.blocks())
    for (const llvm::Instruction &instruction : *block) {
      const bool is_unoptimised = instruction.getFunction()->hasOptNone();
      const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
      if (address != nullptr && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address)))
        continue;
      if (is_poll(instruction) && (is_unoptimised || loop.isLoopInvariant(instruction.getOperand(0))))
        polls = true;
      else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
               call != nullptr
                   ? call->isInlineAsm()
                   : instruction.mayReadOrWriteMemory() && !llvm::isa<llvm::FenceInst>(instruction) &&
                         !(is_unoptimised && llvm::isa<llvm::LoadInst>(instruction)))
        return false;
    }
  return polls;
}

} // namespace

bool relax_spin_loops(llvm::Module &module) {
  llvm::SmallVector<std::pair<llvm::BasicBlock *, llvm::BasicBlock *>> back_edges;
  for (llvm::Function &function : module) {
    if (llvm::none_of(llvm::instructions(function), is_poll))
      continue;
    const llvm::DominatorTree tree(function);
    const llvm::LoopInfo loops(tree);
    for (const llvm::Loop *loop : loops.getLoopsInPreorder())
      if (loop->isInnermost() && only_polls(*loop))
        for (llvm::BasicBlock *latch : llvm::predecessors(loop->getHeader()))
          if (loop->contains(latch))
            back_edges.emplace_back(latch, loop->getHeader());
  }
  for (const auto &[latch, header] : back_edges) {
    llvm::BasicBlock *way_back =
        latch->getSingleSuccessor() != nullptr ? latch : llvm::SplitEdge(latch, header);
    llvm::IRBuilder<> builder(way_back->getTerminator());
    builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                                            "nanosleep.u32 20;", "", /*hasSideEffects=*/true));
  }
  return !back_edges.empty();
}

} // namespace ferry::passes
