// LLVM 19's back end aborts on an atomic load or store that orders other accesses, and on a fence. It drops
// the ordering of the other atomics. So each atomic becomes a relaxed one between the GPU's own fences.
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
  if (llvm::isStrongerThanMonotonic(ordering)) atomic.setOrdering(AtomicOrdering::Monotonic);
  return ordering;
}

/// Makes an atomic relaxed, and returns the ordering that it had.
AtomicOrdering take_ordering(llvm::Instruction &instruction) {
  if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return relax(*load);
  if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return relax(*store);
  if (auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) return relax(*update);
  auto *swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
  if (swap == nullptr)
    return llvm::isa<llvm::FenceInst>(instruction) ? AtomicOrdering::Release : AtomicOrdering::NotAtomic;
  const AtomicOrdering ordering = swap->getMergedOrdering();
  swap->setSuccessOrdering(AtomicOrdering::Monotonic);
  swap->setFailureOrdering(AtomicOrdering::Monotonic);
  return ordering;
}

} // namespace

bool spell_out_orderings(llvm::Module &module) {
  if (LLVM_VERSION_MAJOR >= 22) return false;
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::Instruction *instruction : list_all<llvm::Instruction>(function)) {
      const AtomicOrdering ordering = take_ordering(*instruction);
      if (llvm::isReleaseOrStronger(ordering)) add_fence(instruction);
      if (llvm::isAcquireOrStronger(ordering)) add_fence(instruction->getNextNode());
      if (llvm::isa<llvm::FenceInst>(instruction)) instruction->eraseFromParent();
      changed |= llvm::isStrongerThanMonotonic(ordering);
    }
  return changed;
}

} // namespace ferry::passes
