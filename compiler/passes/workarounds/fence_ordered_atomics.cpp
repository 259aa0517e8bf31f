// LLVM 19 and 22: the back end drops the ordering of an atomic update. Version 19 also drops that of a swap,
// and aborts on an ordered load or store, and on a fence. Each of those becomes a relaxed access between the
// GPU's own fences.
#include "compiler/compat/llvm.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace ferry::passes {
namespace {

using llvm::AtomicOrdering;

void add_fence(llvm::Instruction *before) {
  llvm::IRBuilder<> builder(before);
  builder.CreateIntrinsic(builder.getVoidTy(), llvm::Intrinsic::nvvm_membar_gl, {});
}

template <class Atomic> AtomicOrdering relax(Atomic &atomic) {
  const AtomicOrdering ordering = atomic.getOrdering();
  if (llvm::isStrongerThanMonotonic(ordering))
    atomic.setOrdering(AtomicOrdering::Monotonic);
  return ordering;
}

/// Makes an atomic relaxed, and returns the ordering that it had.
AtomicOrdering take_ordering(llvm::Instruction &instruction) {
  if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return relax(*load);
  if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return relax(*store);
  if (auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return relax(*update);
  auto *swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
  if (swap == nullptr)
    return llvm::isa<llvm::FenceInst>(instruction) ? AtomicOrdering::Release : AtomicOrdering::NotAtomic;
  const AtomicOrdering ordering = swap->getMergedOrdering();
  swap->setSuccessOrdering(AtomicOrdering::Monotonic);
  swap->setFailureOrdering(AtomicOrdering::Monotonic);
  return ordering;
}

} // namespace

bool fence_ordered_atomics(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::Instruction *instruction : list_all<llvm::Instruction>(function)) {
      if (compat::back_end_orders_accesses && !llvm::isa<llvm::AtomicRMWInst>(instruction))
        continue;
      const AtomicOrdering ordering = take_ordering(*instruction);
      if (llvm::isReleaseOrStronger(ordering))
        add_fence(instruction);
      if (llvm::isAcquireOrStronger(ordering))
        add_fence(instruction->getNextNode());
      if (llvm::isa<llvm::FenceInst>(instruction))
        instruction->eraseFromParent();
      changed |= llvm::isStrongerThanMonotonic(ordering);
    }
  return changed;
}

} // namespace ferry::passes
