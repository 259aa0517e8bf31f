// A program and its shared libraries may each define an inline variable, a template's static member or a
// common block. The host has one such variable, but each image has its own. So device code reaches it through
// a pointer, which the host sets to the first image's variable.
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/images.h"

namespace ferry::passes {
namespace {

/// The other names are the compilers' own variables. Each image constructs its own copy, and so keeps its
/// guard.
bool may_be_shared(const llvm::GlobalVariable &variable) {
  return !variable.isDeclaration() && variable.isWeakForLinker() && !variable.isConstant() &&
         !variable.isThreadLocal() && variable.getAddressSpace() != shared_space &&
         !variable.hasHiddenVisibility() && !variable.getName().starts_with("__") &&
         !variable.getName().starts_with(".") && !variable.getName().starts_with("_ZGV");
}

bool is_destructor(const llvm::Function &function) {
  const llvm::GlobalVariable *list = function.getParent()->getNamedGlobal("llvm.global_dtors");
  return list != nullptr &&
         llvm::any_of(list->getInitializer()->operands(), [&function](const llvm::Use &entry) {
           return expect<llvm::Constant>(entry.get())->getAggregateElement(1) == &function;
         });
}

/// An image destroys the copy that it has constructed.
void use_own_copy_in_destructors(llvm::GlobalVariable &variable, llvm::GlobalVariable &pointer) {
  for (llvm::User *user : llvm::make_early_inc_range(pointer.users()))
    if (auto *load = expect<llvm::LoadInst>(user); is_destructor(*load->getFunction())) {
      load->replaceAllUsesWith(&variable);
      load->eraseFromParent();
    }
}

} // namespace

bool share_weak_variables(llvm::Module &module) {
  if (is_for_gpu(module) && is_only_image())
    return false;
  bool changed = false;
  for (llvm::GlobalVariable *variable : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    const std::string name = contract::shared_prefix + variable->getName().str();
    if (!may_be_shared(*variable) || variable->use_empty() || module.getNamedGlobal(name) != nullptr)
      continue;
    auto *pointer = new llvm::GlobalVariable(
        module, variable->getType(), /*isConstant=*/false, llvm::GlobalValue::WeakAnyLinkage, variable, name,
        nullptr, llvm::GlobalValue::NotThreadLocal, is_for_gpu(module) ? global_space : 0,
        /*isExternallyInitialized=*/true);
    pointer->setVisibility(llvm::GlobalValue::ProtectedVisibility);
    reach_through_pointer(*variable, *pointer);
    use_own_copy_in_destructors(*variable, *pointer);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
