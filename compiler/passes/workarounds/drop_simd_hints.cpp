// In clang 19 and 22 and in flang, a `simd` loop demands that LLVM vectorise it, and LLVM warns where it
// cannot. The loop also promises that no iteration touches another's memory. That is false of an array that
// is private, reduced, or local to the body or to a callee, since all iterations get the same one. A GPU
// thread has no vector arithmetic, so device code drops the demand and the promise. The host's drops them
// where such an array may be.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {
namespace {

bool demands_vectors(const llvm::MDOperand &operand) {
  const auto *property = llvm::dyn_cast<llvm::MDNode>(operand);
  if (property == nullptr || property->getNumOperands() < 2)
    return false;
  const llvm::MDOperand &name = property->getOperand(0);
  return name.equalsStr("llvm.loop.parallel_accesses") || name.equalsStr("llvm.loop.vectorize.width") ||
         (name.equalsStr("llvm.loop.vectorize.enable") &&
          llvm::mdconst::extract<llvm::ConstantInt>(property->getOperand(1))->isOne());
}

/// A loop's node is distinct, and starts with itself.
llvm::MDNode *without_demand(const llvm::MDNode &loop) {
  llvm::SmallVector<llvm::Metadata *> kept{nullptr};
  for (const llvm::MDOperand &operand : loop.operands().drop_front())
    if (!demands_vectors(operand))
      kept.push_back(operand);
  llvm::MDNode *node = llvm::MDNode::getDistinct(loop.getContext(), kept);
  node->replaceOperandWith(0, node);
  return node;
}

bool ends_simd_loop(const llvm::BasicBlock &block) {
  const llvm::MDNode *loop = block.back().getMetadata(llvm::LLVMContext::MD_loop);
  return loop != nullptr && llvm::any_of(loop->operands(), demands_vectors);
}

/// A copy is memory that the function has allocated, or that an object of the function's points to.
bool may_be_private_copy(const llvm::Value *address) {
  llvm::SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return llvm::any_of(objects, [](const llvm::Value *object) {
    if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(object))
      return llvm::isa<llvm::AllocaInst>(
          llvm::getUnderlyingObject(load->getPointerOperand(), /*MaxLookup=*/0));
    return !llvm::isa<llvm::Argument, llvm::GlobalValue>(object);
  });
}

/// The loops that write such memory, other than at a place that moves on with each iteration.
llvm::DenseSet<llvm::MDNode *> list_false_promises(llvm::Function &function) {
  llvm::DominatorTree tree(function);
  llvm::LoopInfo loops(tree);
  const llvm::TargetLibraryInfoImpl names{llvm::Triple(function.getParent()->getTargetTriple())};
  llvm::TargetLibraryInfo library(names);
  llvm::AssumptionCache assumptions(function);
  llvm::ScalarEvolution evolution(function, library, assumptions, tree, loops);
  llvm::DenseSet<llvm::MDNode *> found;
  for (llvm::StoreInst *store : list_all<llvm::StoreInst>(function)) {
    const llvm::Loop *loop = loops.getLoopFor(store->getParent());
    if (loop == nullptr || !may_be_private_copy(store->getPointerOperand()))
      continue;
    const auto *place = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(store->getPointerOperand()));
    for (; loop != nullptr; loop = loop->getParentLoop())
      if (place == nullptr || place->getLoop() != loop)
        found.insert(loop->getLoopID());
  }
  return found;
}

} // namespace

bool drop_simd_hints(llvm::Module &module) {
  // All the branches back to a loop's start must share one node.
  llvm::DenseMap<llvm::MDNode *, llvm::MDNode *> replacements;
  const bool drops_all = is_for_device(module);
  for (llvm::Function &function : module) {
    if (llvm::none_of(function, ends_simd_loop))
      continue;
    const auto false_promises = drops_all ? llvm::DenseSet<llvm::MDNode *>() : list_false_promises(function);
    for (llvm::BasicBlock &block : llvm::make_filter_range(function, ends_simd_loop)) {
      llvm::MDNode *loop = block.back().getMetadata(llvm::LLVMContext::MD_loop);
      if (!drops_all && !false_promises.contains(loop))
        continue;
      llvm::MDNode *&replacement = replacements[loop];
      if (replacement == nullptr)
        replacement = without_demand(*loop);
      block.back().setMetadata(llvm::LLVMContext::MD_loop, replacement);
    }
  }
  return !replacements.empty();
}

} // namespace ferry::passes
