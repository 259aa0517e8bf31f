// Clang 19 and 22 only declare a constant that is not `declare target`, so a device function that takes its
// address does not link. The front end has made copies (compiler/clang/constants.cpp), which take their
// place.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "compiler/unit.h"

namespace ferry::passes {

bool define_constants(llvm::Module &module) {
  const auto is_copy = [](const llvm::GlobalVariable &variable) {
    return variable.getName().starts_with(Unit::shared_constant_prefix) ||
           variable.getName().starts_with(Unit::private_constant_prefix);
  };
  const llvm::SmallVector<llvm::GlobalVariable *> copies(
      llvm::make_pointer_range(llvm::make_filter_range(module.globals(), is_copy)));
  for (llvm::GlobalVariable *copy : copies) {
    llvm::GlobalVariable *original = module.getNamedGlobal(copy->getName().split('.').second);
    if (original == nullptr || !original->isDeclaration() || !copy->isConstant())
      continue;
    // It has one address in all units.
    if (copy->getName().starts_with(Unit::shared_constant_prefix)) {
      copy->setLinkage(llvm::GlobalValue::WeakODRLinkage);
      copy->setVisibility(llvm::GlobalValue::HiddenVisibility);
    }
    copy->takeName(original);
    original->replaceAllUsesWith(llvm::ConstantExpr::getPointerCast(copy, original->getType()));
    original->eraseFromParent();
  }
  return !copies.empty();
}

} // namespace ferry::passes
