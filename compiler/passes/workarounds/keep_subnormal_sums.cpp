// The GPU's atomic addition of `float` takes subnormal operands and results as 0, and LLVM 19 to 22 use it
// for every such addition. That can change the sum only if the addend is tiny: any other absorbs a subnormal
// variable, and cancels either to 0 or to a normal number. So tiny addends get a compare-and-swap.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

constexpr double least_safe_addend = 0x1p-100;

/// Writes a loop in place of `end`, the branch that ends a block. Returns the variable's earlier value.
llvm::Instruction *add_by_swapping(const llvm::AtomicRMWInst &update, llvm::Instruction &end) {
  llvm::BasicBlock *start = end.getParent();
  llvm::BasicBlock *loop = start->splitBasicBlock(&end);
  llvm::BasicBlock *after = loop->splitBasicBlock(&end);
  loop->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(loop);
  builder.SetCurrentDebugLocation(update.getDebugLoc());
  llvm::PHINode *guess = builder.CreatePHI(builder.getInt32Ty(), 2);
  llvm::Value *earlier = builder.CreateBitCast(guess, update.getType());
  llvm::Value *sum = builder.CreateFAdd(earlier, update.getOperand(1));
  llvm::Value *swap = builder.CreateAtomicCmpXchg(
      update.getOperand(0), guess, builder.CreateBitCast(sum, guess->getType()), update.getAlign(),
      update.getOrdering(), llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(update.getOrdering()),
      update.getSyncScopeID());
  llvm::Value *found = builder.CreateExtractValue(swap, 0);
  guess->addIncoming(builder.getInt32(0), start);
  guess->addIncoming(found, loop);
  // Zeros are common addends. A relaxed addition that changes nothing is done once it has read the variable.
  llvm::Value *is_done = builder.CreateExtractValue(swap, 1);
  llvm::Value *result = builder.CreateBitCast(found, update.getType());
  if (update.getOrdering() == llvm::AtomicOrdering::Monotonic) {
    llvm::Value *next = builder.CreateFAdd(result, update.getOperand(1));
    is_done =
        builder.CreateOr(is_done, builder.CreateICmpEQ(builder.CreateBitCast(next, found->getType()), found));
  }
  builder.CreateCondBr(is_done, after, loop);
  return expect<llvm::Instruction>(result);
}

void guard(llvm::AtomicRMWInst &update) {
  llvm::IRBuilder<> builder(&update);
  llvm::Value *size = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, update.getValOperand());
  llvm::Value *is_tiny =
      builder.CreateFCmpOLT(size, llvm::ConstantFP::get(update.getType(), least_safe_addend));
  llvm::Instruction *tiny = nullptr;
  llvm::Instruction *other = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(is_tiny, &update, &tiny, &other);
  builder.SetInsertPoint(&update);
  llvm::PHINode *earlier = builder.CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(earlier);
  llvm::Value *swapped = add_by_swapping(update, *tiny);
  update.moveBefore(*other->getParent(), other->getIterator());
  earlier->addIncoming(swapped, tiny->getParent());
  earlier->addIncoming(&update, other->getParent());
}

bool may_flush(const llvm::AtomicRMWInst &update) {
  const auto *addend = llvm::dyn_cast<llvm::ConstantFP>(update.getValOperand());
  return update.getOperation() == llvm::AtomicRMWInst::FAdd && update.getType()->isFloatTy() &&
         (addend == nullptr || std::abs(addend->getValueAPF().convertToFloat()) < least_safe_addend);
}

} // namespace

bool keep_subnormal_sums(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    if (function.getDenormalMode(llvm::APFloat::IEEEsingle()) != llvm::DenormalMode::getIEEE())
      continue;
    for (llvm::AtomicRMWInst *update : list_all<llvm::AtomicRMWInst>(function))
      if (may_flush(*update)) {
        guard(*update);
        changed = true;
      }
  }
  return changed;
}

} // namespace ferry::passes
