// The back end aborts on an atomic of more than 8 bytes, or of less alignment than its size. It becomes a
// plain access under a lock of the runtime's.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace ferry::passes {
namespace {

template <class Atomic> bool is_beyond_gpu(const Atomic &atomic, llvm::Type *type) {
  const std::uint64_t size = atomic.getDataLayout().getTypeStoreSize(type);
  return atomic.isAtomic() && (size > sizeof(std::uint64_t) || atomic.getAlign().value() < size);
}

template <class Atomic, class MakePlain>
bool use_lock(Atomic &atomic, llvm::Type *type, MakePlain make_plain) {
  if (!is_beyond_gpu(atomic, type))
    return false;
  llvm::IRBuilder<> builder(&atomic);
  llvm::Value *lock =
      call_runtime(builder, "__ferry_lock_address", builder.getPtrTy(),
                   builder.CreateAddrSpaceCast(atomic.getPointerOperand(), builder.getPtrTy()));
  builder.SetInsertPoint(atomic.getNextNode());
  call_runtime(builder, "__ferry_unlock_address", nullptr, lock);
  make_plain(&atomic);
  return true;
}

bool rewrite_atomic(llvm::Instruction &instruction) {
  const auto drop_ordering = [](auto *access) { access->setAtomic(llvm::AtomicOrdering::NotAtomic); };
  if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return use_lock(*load, load->getType(), drop_ordering);
  if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return use_lock(*store, store->getValueOperand()->getType(), drop_ordering);
  if (auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return use_lock(*update, update->getType(), llvm::lowerAtomicRMWInst);
  auto *swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
  return swap != nullptr &&
         use_lock(*swap, swap->getNewValOperand()->getType(), llvm::lowerAtomicCmpXchgInst);
}

} // namespace

bool lock_wide_atomics(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::Instruction *instruction : list_all<llvm::Instruction>(function))
      changed |= rewrite_atomic(*instruction);
  return changed;
}

} // namespace ferry::passes
