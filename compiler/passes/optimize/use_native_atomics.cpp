// A loop around a compare-and-swap repeats whenever another thread changes the variable first, where the
// GPU's own atomics take one step. The compilers write such loops for a subtraction, minimum or maximum of
// reals, and for any update whose operand has another type than its variable.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

using Update = llvm::AtomicRMWInst;

bool has_native_size(const llvm::Type *type) {
  return type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(32) || type->isIntegerTy(64);
}

std::optional<Update::BinOp> update_for(unsigned opcode) {
  switch (opcode) {
  case llvm::Instruction::Add: return Update::Add;
  case llvm::Instruction::Sub: return Update::Sub;
  case llvm::Instruction::And: return Update::And;
  case llvm::Instruction::Or: return Update::Or;
  case llvm::Instruction::Xor: return Update::Xor;
  case llvm::Instruction::FAdd: return Update::FAdd;
  case llvm::Instruction::FSub: return Update::FSub;
  default: return std::nullopt;
  }
}

/// Matches a block that repeats `swap(place, old, old OP operand)` until it succeeds, and does nothing else.
bool replace_swap_loop(llvm::AtomicCmpXchgInst &swap) {
  using namespace llvm::PatternMatch;
  llvm::BasicBlock *block = swap.getParent();
  const auto is_outside = [block](const llvm::Value *value) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return instruction == nullptr || instruction->getParent() != block;
  };
  const auto without_cast = [](llvm::Value *value) {
    return llvm::isa<llvm::BitCastInst>(value) ? expect<llvm::BitCastInst>(value)->getOperand(0) : value;
  };
  auto *old = llvm::dyn_cast<llvm::PHINode>(without_cast(swap.getCompareOperand()));
  auto *operation = llvm::dyn_cast<llvm::BinaryOperator>(without_cast(swap.getNewValOperand()));
  auto *branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
  if (old == nullptr || operation == nullptr || branch == nullptr || is_outside(old) ||
      is_outside(operation) || branch->isUnconditional() || branch->getSuccessor(1) != block ||
      !llvm::hasSingleElement(block->phis()) ||
      !match(branch->getCondition(), m_ExtractValue<1>(m_Specific(&swap))) ||
      !match(without_cast(old->getIncomingValueForBlock(block)), m_ExtractValue<0>(m_Specific(&swap))) ||
      !is_outside(swap.getPointerOperand()) || !has_native_size(operation->getType()) ||
      llvm::any_of(*block, [&swap](const llvm::Instruction &other) {
        return &other != &swap && other.mayReadOrWriteMemory();
      }))
    return false;
  const unsigned own = operation->isCommutative() && without_cast(operation->getOperand(1)) == old ? 1 : 0;
  const std::optional<Update::BinOp> kind = update_for(operation->getOpcode());
  if (!kind || without_cast(operation->getOperand(own)) != old || !is_outside(operation->getOperand(1 - own)))
    return false;

  llvm::IRBuilder<> builder(block, block->getFirstInsertionPt());
  builder.SetCurrentDebugLocation(swap.getDebugLoc());
  llvm::Value *found =
      builder.CreateAtomicRMW(*kind, swap.getPointerOperand(), operation->getOperand(1 - own),
                              swap.getAlign(), swap.getSuccessOrdering(), swap.getSyncScopeID());
  old->replaceAllUsesWith(builder.CreateBitCast(found, old->getType()));
  llvm::Value *outcome =
      builder.CreateInsertValue(llvm::PoisonValue::get(swap.getType()),
                                builder.CreateBitCast(found, swap.getCompareOperand()->getType()), 0);
  swap.replaceAllUsesWith(builder.CreateInsertValue(outcome, builder.getTrue(), 1));
  swap.eraseFromParent();
  old->eraseFromParent();
  llvm::ReplaceInstWithInst(branch, llvm::BranchInst::Create(branch->getSuccessor(0)));
  return true;
}

/// Reals without a sign bit are ordered like signed integers, and those with one like unsigned integers
/// reversed. An operand that is not a number changes nothing.
void compare_as_integers(Update &update) {
  llvm::IRBuilder<> builder(&update);
  llvm::Value *real = update.getValOperand();
  const unsigned bits = real->getType()->getScalarSizeInBits();
  const bool is_maximum = update.getOperation() == Update::FMax;
  llvm::Value *word = builder.CreateSelect(
      builder.CreateFCmpUNO(real, real),
      builder.getInt(is_maximum ? llvm::APInt::getAllOnes(bits) : llvm::APInt::getSignedMaxValue(bits)),
      builder.CreateBitCast(real, builder.getIntNTy(bits)));
  llvm::Instruction *negative = nullptr;
  llvm::Instruction *positive = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(builder.CreateIsNeg(word), &update, &negative, &positive);
  builder.SetInsertPoint(&update);
  llvm::PHINode *found = builder.CreatePHI(word->getType(), 2);
  for (const auto &[end, kind] : {std::pair(negative, is_maximum ? Update::UMin : Update::UMax),
                                  std::pair(positive, is_maximum ? Update::Max : Update::Min)})
    found->addIncoming(llvm::IRBuilder<>(end).CreateAtomicRMW(kind, update.getPointerOperand(), word,
                                                              update.getAlign(), update.getOrdering(),
                                                              update.getSyncScopeID()),
                       end->getParent());
  update.replaceAllUsesWith(builder.CreateBitCast(found, real->getType()));
  update.eraseFromParent();
}

bool replace_real_update(Update &update) {
  if (!has_native_size(update.getType()))
    return false;
  if (update.getOperation() == Update::FMax || update.getOperation() == Update::FMin) {
    compare_as_integers(update);
    return true;
  }
  if (update.getOperation() != Update::FSub)
    return false;
  update.setOperand(1, llvm::IRBuilder<>(&update).CreateFNeg(update.getValOperand()));
  update.setOperation(Update::FAdd);
  return true;
}

} // namespace

bool use_native_atomics(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    for (llvm::AtomicCmpXchgInst *swap : list_all<llvm::AtomicCmpXchgInst>(function))
      changed |= !swap->isVolatile() && replace_swap_loop(*swap);
    for (Update *update : list_all<Update>(function))
      changed |= replace_real_update(*update);
  }
  return changed;
}

} // namespace ferry::passes
