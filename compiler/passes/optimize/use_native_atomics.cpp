// A loop around a compare-and-swap repeats whenever another thread changes the variable first, where the
// GPU's own atomics take one step. The compilers write such loops for a subtraction, minimum or maximum of
// reals, and for any update whose operand has another type than its variable. Libraries such as Kokkos write
// them for every update.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

using Update = llvm::AtomicRMWInst;

bool has_native_size(const llvm::Type *type) {
  return type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(32) || type->isIntegerTy(64);
}

std::optional<Update::BinOp> update_for(const llvm::Instruction &operation) {
  if (const auto *call = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&operation)) {
    if (llvm::ICmpInst::isGT(call->getPredicate()))
      return call->isSigned() ? Update::Max : Update::UMax;
    return call->isSigned() ? Update::Min : Update::UMin;
  }
  switch (operation.getOpcode()) {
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

llvm::Value *without_cast(llvm::Value *value) {
  return llvm::isa<llvm::BitCastInst>(value) ? expect<llvm::BitCastInst>(value)->getOperand(0) : value;
}

bool is_found_by(llvm::Value *value, llvm::AtomicCmpXchgInst &swap) {
  using namespace llvm::PatternMatch;
  return match(without_cast(value), m_ExtractValue<0>(m_Specific(&swap)));
}

/// Where the swap's block goes if the swap succeeds. Null unless it repeats just if the swap fails.
llvm::BasicBlock *find_exit(llvm::AtomicCmpXchgInst &swap) {
  using namespace llvm::PatternMatch;
  auto *branch = llvm::dyn_cast<llvm::BranchInst>(swap.getParent()->getTerminator());
  if (branch == nullptr || branch->isUnconditional())
    return nullptr;
  unsigned on_success = 0;
  if (auto *test = llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition());
      test != nullptr && test->isEquality()) {
    const unsigned found = is_found_by(test->getOperand(0), swap) ? 0 : 1;
    if (!is_found_by(test->getOperand(found), swap) ||
        test->getOperand(1 - found) != swap.getCompareOperand())
      return nullptr;
    on_success = test->getPredicate() == llvm::ICmpInst::ICMP_EQ ? 0 : 1;
  } else if (!match(branch->getCondition(), m_ExtractValue<1>(m_Specific(&swap)))) {
    return nullptr;
  }
  return branch->getSuccessor(1 - on_success) == swap.getParent() ? branch->getSuccessor(on_success)
                                                                  : nullptr;
}

/// Matches a block that repeats `swap(place, old, old OP operand)` until it succeeds, and does nothing else.
bool replace_swap_loop(llvm::AtomicCmpXchgInst &swap) {
  llvm::BasicBlock *block = swap.getParent();
  llvm::BasicBlock *exit = find_exit(swap);
  const auto is_outside = [block](const llvm::Value *value) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return instruction == nullptr || instruction->getParent() != block;
  };
  const auto is_old = [&](llvm::Value *value) {
    auto *old = llvm::dyn_cast<llvm::PHINode>(without_cast(value));
    return old != nullptr && !is_outside(old);
  };
  auto *operation = llvm::dyn_cast<llvm::Instruction>(without_cast(swap.getNewValOperand()));
  if (exit == nullptr || exit == block || operation == nullptr || is_outside(operation) ||
      !is_old(swap.getCompareOperand()) || !llvm::hasSingleElement(block->phis()) ||
      !is_outside(swap.getPointerOperand()) || !has_native_size(operation->getType()) ||
      llvm::any_of(*block, [&swap](const llvm::Instruction &other) {
        return &other != &swap && (other.mayReadOrWriteMemory() || other.mayHaveSideEffects());
      }))
    return false;
  llvm::PHINode &old = *block->phis().begin();
  const std::optional<Update::BinOp> kind = update_for(*operation);
  if (!kind || !is_found_by(old.getIncomingValueForBlock(block), swap))
    return false;
  const unsigned own = operation->isCommutative() && is_old(operation->getOperand(1)) ? 1 : 0;
  if (!is_old(operation->getOperand(own)) || !is_outside(operation->getOperand(1 - own)))
    return false;

  llvm::IRBuilder<> builder(block, block->getFirstInsertionPt());
  builder.SetCurrentDebugLocation(swap.getDebugLoc());
  Update *found = builder.CreateAtomicRMW(*kind, swap.getPointerOperand(), operation->getOperand(1 - own),
                                          swap.getAlign(), swap.getSuccessOrdering(), swap.getSyncScopeID());
  found->setVolatile(swap.isVolatile());
  old.replaceAllUsesWith(builder.CreateBitCast(found, old.getType()));
  llvm::Value *outcome =
      builder.CreateInsertValue(llvm::PoisonValue::get(swap.getType()),
                                builder.CreateBitCast(found, swap.getCompareOperand()->getType()), 0);
  swap.replaceAllUsesWith(builder.CreateInsertValue(outcome, builder.getTrue(), 1));
  swap.eraseFromParent();
  old.eraseFromParent();
  llvm::ReplaceInstWithInst(block->getTerminator(), llvm::BranchInst::Create(exit));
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
      changed |= replace_swap_loop(*swap);
    for (Update *update : list_all<Update>(function))
      changed |= replace_real_update(*update);
  }
  return changed;
}

} // namespace ferry::passes
