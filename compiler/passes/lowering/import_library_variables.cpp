// Each shared library has an image of its own, which no other can be linked with. So GPU code reaches a
// library's `declare target` variable through a pointer, which the host sets when it loads the image.
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/images.h"

namespace ferry::passes {
namespace {

void import_variable(llvm::GlobalVariable &variable) {
  llvm::GlobalVariable *pointer =
      add_host_visible(*variable.getParent(), contract::import_prefix + variable.getName(),
                       llvm::ConstantPointerNull::get(variable.getType()));
  pointer->setConstant(false);
  pointer->setExternallyInitialized(true);
  // A use in another variable's initial value is left for the linker to report.
  reach_through_pointer(variable, *pointer);
}

} // namespace

bool import_library_variables(llvm::Module &module) {
  bool changed = false;
  for (const std::string &name : list_library_symbols()) {
    llvm::GlobalVariable *variable = module.getNamedGlobal(name);
    if (variable == nullptr || !variable->isDeclaration())
      continue;
    import_variable(*variable);
    erase_if_unused(variable);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
