// Clang 22 has begun a scheme of its own for virtual calls, which exports the address of each mapped class's
// vtable. That would make the link need all of the class's functions, also those that are meant for the host.
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {

bool drop_exported_vtables(llvm::Module &module) {
  const auto is_export = [](const llvm::Constant *value) {
    const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
    return variable != nullptr && variable->getName().starts_with(region_prefix) &&
           variable->hasInitializer() &&
           variable->getInitializer()->stripPointerCasts()->getName().starts_with("_ZTV");
  };
  if (llvm::none_of(llvm::make_pointer_range(module.globals()), is_export))
    return false;
  llvm::removeFromUsedLists(module, is_export);
  for (llvm::GlobalVariable &variable : module.globals())
    if (is_export(&variable))
      variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  return true;
}

} // namespace ferry::passes
