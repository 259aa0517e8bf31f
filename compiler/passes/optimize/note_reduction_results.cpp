// Lists the parameters that a kernel uses only to add a reduction's total to the original variable. One team
// does that once, so the variable can stay in pinned host memory. See runtime/constructs/reduction_results.h.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/images.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>

namespace ferry::passes {
namespace {

/// The edges that only the team with the total takes.
llvm::SmallVector<llvm::BasicBlockEdge> list_final_edges(llvm::Function &kernel) {
  llvm::SmallVector<llvm::BasicBlockEdge> edges;
  for (llvm::BranchInst *branch : list_all<llvm::BranchInst>(kernel)) {
    const auto *call =
        branch->isConditional() ? llvm::dyn_cast<llvm::CallInst>(branch->getCondition()) : nullptr;
    if (call != nullptr && call->hasFnAttr(attribute::reduction_size))
      edges.emplace_back(branch->getParent(), branch->getSuccessor(0));
  }
  return edges;
}

bool is_plain_access(const llvm::Use &address) {
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(address.getUser()))
    return load->isSimple();
  const auto *store = llvm::dyn_cast<llvm::StoreInst>(address.getUser());
  return store != nullptr && store->isSimple() &&
         address.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
}

bool is_result(const llvm::Argument &parameter, llvm::function_ref<bool(const llvm::Use &)> is_final) {
  llvm::SetVector<const llvm::Value *> addresses;
  addresses.insert(&parameter);
  for (std::size_t next = 0; next < addresses.size(); ++next)
    for (const llvm::Use &use : addresses[next]->uses())
      if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(use.getUser()))
        addresses.insert(use.getUser());
      else if (!is_plain_access(use) || !is_final(use))
        return false;
  return parameter.getType()->isPointerTy() && !parameter.use_empty();
}

} // namespace

bool note_reduction_results(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *kernel : list_kernels(module)) {
    const auto edges = list_final_edges(*kernel);
    if (edges.empty())
      continue;
    const llvm::DominatorTree tree(*kernel);
    const auto is_final = [&](const llvm::Use &use) {
      return llvm::any_of(edges, [&](const llvm::BasicBlockEdge &edge) { return tree.dominates(edge, use); });
    };
    llvm::SmallVector<unsigned> results;
    for (const llvm::Argument &parameter : llvm::drop_begin(kernel->args()))
      if (is_result(parameter, is_final))
        results.push_back(parameter.getArgNo());
    if (results.empty())
      continue;
    add_host_visible(module, kernel->getName() + contract::result_parameters_suffix,
                     llvm::ConstantDataArray::get(module.getContext(), llvm::ArrayRef(results)));
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
