// In clang 19 and 22, a `simd` loop demands that LLVM vectorise it, and LLVM warns where it cannot. The loop
// also promises that no iteration touches another's memory, which is false of a reduction's array, an atomic,
// or a variable that the body declares. A GPU thread has no vector arithmetic, so device code drops the
// demand and the promise. So do the regions' host versions.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/Constants.h>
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

} // namespace

bool drop_simd_hints(llvm::Module &module) {
  // All the branches back to a loop's start must share one node.
  llvm::DenseMap<llvm::MDNode *, llvm::MDNode *> replacements;
  const auto is_offloaded = [&module](const llvm::Function &function) {
    return is_for_device(module) || function.getName().starts_with(region_prefix);
  };
  for (llvm::Function &function : llvm::make_filter_range(module, is_offloaded))
    for (llvm::BasicBlock &block : function) {
      llvm::MDNode *loop = block.back().getMetadata(llvm::LLVMContext::MD_loop);
      if (loop == nullptr || llvm::none_of(loop->operands(), demands_vectors))
        continue;
      llvm::MDNode *&replacement = replacements[loop];
      if (replacement == nullptr)
        replacement = without_demand(*loop);
      block.back().setMetadata(llvm::LLVMContext::MD_loop, replacement);
    }
  return !replacements.empty();
}

} // namespace ferry::passes
