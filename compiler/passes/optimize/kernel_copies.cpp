#include "compiler/passes/optimize/kernel_copies.h"

#include "compiler/compat/llvm.h"
#include "compiler/passes/ir.h"

#include <llvm/Transforms/Utils/Cloning.h>

namespace ferry::passes {
namespace {

/// The linker must give a variable that two kernels name the same address in both, and may then run out of
/// shared memory. So another version gets copies of the kernel's own variables.
void copy_shared_variables(llvm::Function &kernel, llvm::StringRef suffix, const CallGraph &graph,
                           llvm::ValueToValueMapTy &copies) {
  SharedVariables own = list_shared_variables(kernel);
  for (llvm::Function *function : graph.reachable_from(kernel))
    if (function != &kernel)
      own.set_subtract(list_shared_variables(*function));
  for (llvm::GlobalVariable *variable : own) {
    if (!variable->hasLocalLinkage())
      continue;
    auto *copy = new llvm::GlobalVariable(*kernel.getParent(), variable->getValueType(), /*isConstant=*/false,
                                          variable->getLinkage(), variable->getInitializer(),
                                          variable->getName() + suffix, variable,
                                          variable->getThreadLocalMode(), shared_space);
    copy->copyAttributesFrom(variable);
    copies[variable] = copy;
  }
}

} // namespace

llvm::Function &copy_kernel(llvm::Function &kernel, llvm::StringRef suffix, const CallGraph &graph) {
  llvm::ValueToValueMapTy copies;
  copy_shared_variables(kernel, suffix, graph, copies);
  llvm::Function &copy = *llvm::CloneFunction(&kernel, copies);
  copy.setName(kernel.getName() + suffix);
  copy.setComdat(nullptr);
  copy.setLinkage(llvm::GlobalValue::WeakODRLinkage);
  compat::copy_kernel_properties(kernel, copy);
  return copy;
}

llvm::Function &replace_with_wider_kernel(llvm::Function &kernel, llvm::ArrayRef<llvm::Type *> more) {
  const auto linkage = kernel.getLinkage();
  const auto visibility = kernel.getVisibility();
  llvm::Function &wider = *append_parameters(kernel, more);
  wider.setLinkage(linkage);
  wider.setVisibility(visibility);
  kernel.replaceAllUsesWith(&wider);
  kernel.eraseFromParent();
  return wider;
}

} // namespace ferry::passes
