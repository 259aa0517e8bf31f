// Writes out a tile's iterations, where the body is small, so that their loads are in flight together. LLVM's
// own unrolling would first divide by the step, to find the number of iterations.
#include "compiler/passes/analysis/thread_loops.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/launch_program.h"
#include "compiler/passes/passes.h"
#include "include/contract/images.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace ferry::passes {
namespace {

/// A loop whose only way out is `if (value + step >= end)` at its end. None of the three is above 2^31.
struct Counter {
  llvm::PHINode *value;
  llvm::Value *step;
  llvm::Value *end;
};

std::optional<Counter> find_counter(const llvm::Loop &loop) {
  using namespace llvm::PatternMatch;
  const llvm::ICmpInst *test = loop.getLatchCmpInst();
  if (test == nullptr || !loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch())
    return std::nullopt;
  const bool goes_on_if_true = loop.getLoopLatch()->getTerminator()->getSuccessor(0) == loop.getHeader();
  llvm::CmpInst::Predicate goes_on = goes_on_if_true ? test->getPredicate() : test->getInversePredicate();
  llvm::Value *next = test->getOperand(0);
  llvm::Value *end = test->getOperand(1);
  llvm::Value *step = nullptr;
  if (loop.isLoopInvariant(next)) {
    std::swap(next, end);
    goes_on = llvm::CmpInst::getSwappedPredicate(goes_on);
  }
  if (goes_on != llvm::CmpInst::ICMP_ULT || !loop.isLoopInvariant(end) || !end->getType()->isIntegerTy(32))
    return std::nullopt;
  for (llvm::PHINode &value : loop.getHeader()->phis())
    if (value.getIncomingValueForBlock(loop.getLoopLatch()) == next &&
        match(next, m_c_Add(m_Specific(&value), m_Value(step))) && loop.isLoopInvariant(step))
      return Counter{&value, step, end};
  return std::nullopt;
}

/// A value from outside the loop is its own copy.
llvm::Value *copy_of(llvm::Value *value, const llvm::ValueToValueMapTy &copies) {
  llvm::Value *copy = copies.lookup(value);
  return copy != nullptr ? copy : value;
}

/// The values that the phis of a loop's header have at the start of an iteration.
using Carried = llvm::SmallVector<llvm::Value *>;

/// Appends one iteration to the builder's block, and leaves the builder at its end. `copies` gets its values.
Carried copy_iteration(const llvm::Loop &loop, llvm::IRBuilder<> &builder, const Carried &carried,
                       llvm::ValueToValueMapTy &copies) {
  llvm::SmallVector<llvm::BasicBlock *> blocks;
  for (llvm::BasicBlock *block : loop.blocks())
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", block->getParent()));
  for (const auto &[phi, value] : llvm::zip_equal(loop.getHeader()->phis(), carried)) {
    expect<llvm::PHINode>(copies[&phi])->eraseFromParent();
    copies[&phi] = value;
  }
  // What an inlined function's `restrict` says holds for one call.
  llvm::SmallVector<llvm::MDNode *> scopes;
  llvm::identifyNoAliasScopesToClone(loop.getBlocks(), scopes);
  llvm::remapInstructionsInBlocks(blocks, copies);
  llvm::cloneAndAdaptNoAliasScopes(scopes, blocks, builder.getContext(), "");
  builder.CreateBr(blocks.front());
  auto *last = expect<llvm::BasicBlock>(copies[loop.getLoopLatch()]);
  last->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(last);
  Carried next;
  for (const llvm::PHINode &phi : loop.getHeader()->phis())
    next.push_back(copy_of(phi.getIncomingValueForBlock(loop.getLoopLatch()), copies));
  return next;
}

/// A thread with one iteration, as all have in a short loop, skips the set-up for further iterations.
void add_way_for_one_iteration(llvm::Loop &loop, const Counter &counter) {
  llvm::BasicBlock *before = loop.getLoopPreheader();
  llvm::BasicBlock *after = loop.getExitBlock();
  Carried first;
  for (const llvm::PHINode &phi : loop.getHeader()->phis())
    first.push_back(phi.getIncomingValueForBlock(before));
  llvm::IRBuilder<> builder(before->getTerminator());
  llvm::Value *has_more = builder.CreateICmpULT(
      builder.CreateAdd(counter.value->getIncomingValueForBlock(before), counter.step), counter.end);
  llvm::BasicBlock *several = before->splitBasicBlock(before->getTerminator());
  llvm::BasicBlock *one = llvm::BasicBlock::Create(builder.getContext(), "", before->getParent(), several);
  llvm::ReplaceInstWithInst(before->getTerminator(), llvm::BranchInst::Create(several, one, has_more));
  builder.SetInsertPoint(one);
  llvm::ValueToValueMapTy copies;
  copy_iteration(loop, builder, first, copies);
  builder.CreateBr(after);
  for (llvm::PHINode &phi : after->phis())
    phi.addIncoming(copy_of(phi.getIncomingValueForBlock(loop.getLoopLatch()), copies),
                    builder.GetInsertBlock());
}

/// Adds a loop in front of this one, which runs a whole tile of iterations at a time while enough remain. A
/// `block_size` other than 0 is the step within a tile. As a constant, it lets the optimiser see that the
/// iterations access distinct elements.
void add_unrolled_loop(llvm::Loop &loop, const Counter &counter, unsigned block_size) {
  llvm::BasicBlock *before = loop.getLoopPreheader();
  llvm::BasicBlock *header = loop.getHeader();
  llvm::BasicBlock *latch = loop.getLoopLatch();
  llvm::BasicBlock *after = loop.getExitBlock();
  const auto add_block = [header] {
    return llvm::BasicBlock::Create(header->getContext(), "", header->getParent(), header);
  };
  llvm::BasicBlock *unrolled = add_block();
  llvm::BasicBlock *between = add_block();
  loop.setLoopAlreadyUnrolled();
  llvm::IRBuilder<> builder(before->getTerminator());
  const bool fixes_step = block_size != 0 && !llvm::isa<llvm::Constant>(counter.step);
  // With a longer step there is no second tile, and the product could wrap.
  llvm::Value *step =
      fixes_step ? builder.getInt32(block_size)
                 : builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, counter.step,
                                                 builder.getInt32(UINT32_MAX / contract::most_tile_rounds));
  llvm::Value *bound = builder.CreateBinaryIntrinsic(
      llvm::Intrinsic::usub_sat, counter.end,
      builder.CreateMul(step, builder.getInt32(contract::most_tile_rounds - 1)));
  builder.CreateCondBr(
      builder.CreateAnd(builder.CreateICmpEQ(counter.step, step),
                        builder.CreateICmpULT(counter.value->getIncomingValueForBlock(before), bound)),
      unrolled, header);
  before->getTerminator()->eraseFromParent();

  builder.SetInsertPoint(unrolled);
  Carried first;
  for (const llvm::PHINode &phi : header->phis())
    first.push_back(builder.CreatePHI(phi.getType(), 2));
  Carried carried = first;
  llvm::ValueToValueMapTy copies;
  for (unsigned round = 0; round < contract::most_tile_rounds; ++round) {
    copies.clear();
    if (fixes_step)
      copies[counter.step] = step;
    carried = copy_iteration(loop, builder, carried, copies);
  }
  llvm::Value *next = copy_of(counter.value->getIncomingValueForBlock(latch), copies);
  builder.CreateCondBr(builder.CreateICmpULT(next, bound), unrolled, between)
      ->setMetadata(llvm::LLVMContext::MD_loop, loop.getLoopID());
  for (const auto &[phi, start, value] : llvm::zip_equal(header->phis(), first, carried)) {
    expect<llvm::PHINode>(start)->addIncoming(phi.getIncomingValueForBlock(before), before);
    expect<llvm::PHINode>(start)->addIncoming(value, builder.GetInsertBlock());
    phi.addIncoming(value, between);
  }
  builder.SetInsertPoint(between);
  builder.CreateCondBr(builder.CreateICmpULT(next, counter.end), header, after);
  for (llvm::PHINode &phi : after->phis())
    phi.addIncoming(copy_of(phi.getIncomingValueForBlock(latch), copies), between);
}

} // namespace

bool unroll_thread_loops(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *kernel : list_specialized_kernels(module)) {
    llvm::DominatorTree tree(*kernel);
    llvm::LoopInfo loops(tree);
    const auto own = list_thread_loops(loops);
    const contract::Specialization header = LaunchProgram(*kernel).header();
    if (header.loop_form != contract::LoopForm::strided || own.size() != 1 || !has_small_body(*own.front()))
      continue;
    llvm::simplifyLoop(own.front(), &tree, &loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
    llvm::formLCSSA(*own.front(), tree, &loops, nullptr);
    if (const std::optional<Counter> counter = find_counter(*own.front())) {
      add_way_for_one_iteration(*own.front(), *counter);
      add_unrolled_loop(*own.front(), *counter, header.block_size);
    }
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
