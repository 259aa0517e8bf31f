// Clang 19 and 22 give no offload entry to a `declare target` variable that is static or hidden. The runtime
// would then map it like any other, and the device's own variable would never get the data.
#include "compiler/compat/llvm.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "compiler/unit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {

bool export_private_variables(llvm::Module &module) {
  const Unit unit = read_unit(module).value();
  bool changed = false;
  for (const std::string &own_name : unit.static_variables) {
    llvm::GlobalVariable *variable = module.getNamedGlobal(own_name);
    // A constant is the same on both sides, and the optimiser may go on folding it.
    if (variable == nullptr || variable->isConstant() || variable->getAddressSpace() == shared_space ||
        (!variable->isDeclaration() &&
         module.getDataLayout().getTypeAllocSize(variable->getValueType()) == 0))
      continue;
    std::string name = variable->hasLocalLinkage() ? own_name + "_" + llvm::utohexstr(unit.id) : own_name;
    // In C, a function's variable has a dot in its name, which PTX does not allow.
    std::ranges::replace(name, '.', '$');
    changed = true;
    if (!is_for_device(module)) {
      if (!variable->isDeclaration())
        compat::add_offload_entry(*variable, name);
      continue;
    }
    variable->setName(name);
    if (variable->hasLocalLinkage())
      variable->setLinkage(llvm::GlobalValue::ExternalLinkage);
    variable->setVisibility(llvm::GlobalValue::ProtectedVisibility);
    if (!variable->isDeclaration())
      llvm::appendToCompilerUsed(module, variable);
  }
  return changed;
}

} // namespace ferry::passes
