#include "compiler/passes/analysis/host_effects.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ferry::passes {
namespace {

HostEffect effect_of_access(const llvm::Value *address) {
  llvm::SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(address, objects);
  return llvm::all_of(objects, llvm::IsaPred<llvm::AllocaInst, llvm::Constant>) ? HostEffect::none
                                                                                : HostEffect::uses_memory;
}

bool calls_one_of(const llvm::CallBase &call, llvm::ArrayRef<llvm::StringRef> names) {
  const llvm::Function *callee = call.getCalledFunction();
  return callee != nullptr && callee->isDeclaration() && llvm::is_contained(names, callee->getName());
}

/// A function of numbers, which at most sets `errno`.
bool is_arithmetic(const llvm::CallBase &call) {
  const bool takes_numbers =
      llvm::none_of(call.args(), [](const llvm::Value *value) { return value->getType()->isPointerTy(); });
  return !call.isInlineAsm() && call.doesNotThrow() && call.hasFnAttr(llvm::Attribute::WillReturn) &&
         (call.doesNotAccessMemory() ||
          (takes_numbers && call.onlyWritesMemory() && !llvm::isa<llvm::IntrinsicInst>(call)));
}

HostEffect effect_of_call(const llvm::CallBase &call) {
  if (const auto *transfer = llvm::dyn_cast<llvm::MemTransferInst>(&call))
    return std::max(effect_of_access(transfer->getRawDest()), effect_of_access(transfer->getRawSource()));
  if (const auto *fill = llvm::dyn_cast<llvm::MemSetInst>(&call))
    return effect_of_access(fill->getRawDest());
  if (const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call))
    if (intrinsic->isAssumeLikeIntrinsic() ||
        llvm::is_contained({llvm::Intrinsic::stacksave, llvm::Intrinsic::stackrestore},
                           intrinsic->getIntrinsicID()))
      return HostEffect::none;
  if (is_arithmetic(call) ||
      calls_one_of(call, {"__kmpc_global_thread_num", "omp_get_default_device", "omp_get_thread_num"}))
    return HostEffect::none;
  return calls_one_of(call, {"malloc", "free"}) ? HostEffect::uses_memory : HostEffect::observes;
}

} // namespace

HostEffect effect_of(const llvm::Instruction &instruction) {
  if (instruction.isAtomic() || instruction.isVolatile() || instruction.isEHPad())
    return HostEffect::observes;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return effect_of_call(*call);
  if (const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction))
    return effect_of_access(address);
  const bool goes_on = !instruction.isTerminator() ||
                       llvm::isa<llvm::BranchInst, llvm::SwitchInst, llvm::ReturnInst>(instruction);
  return goes_on && !instruction.mayReadOrWriteMemory() ? HostEffect::none : HostEffect::observes;
}

bool is_blocking_construct(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr &&
         calls_one_of(*call, {"__tgt_target_kernel", "__tgt_target_data_begin_mapper",
                              "__tgt_target_data_end_mapper", "__tgt_target_data_update_mapper"});
}

} // namespace ferry::passes
