// Gives their keys to the virtual functions that the front end has annotated, and keeps them until the link.
// See analysis/vtable_keys.h.
#include "compiler/passes/analysis/vtable_keys.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/annotations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {

bool mark_virtual_functions(llvm::Module &module) {
  llvm::GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr)
    return false;
  llvm::SmallVector<llvm::GlobalValue *> functions;
  for (const llvm::Use &use : annotations->getInitializer()->operands()) {
    const auto &entry = expect<llvm::Constant>(*use);
    if (llvm::StringRef text;
        llvm::getConstantStringInfo(entry.getOperand(1), text) && text == annotation::virtual_function)
      functions.push_back(expect<llvm::Function>(entry.getOperand(0)->stripPointerCasts()));
  }
  if (functions.empty())
    return false;
  // Nothing reads annotations in GPU code, and they would keep these functions alive even when unused.
  annotations->eraseFromParent();
  // A vtable has a thunk where the object's address must be adjusted first.
  for (llvm::Function &function : module)
    if (!function.isDeclaration() &&
        llvm::any_of(std::array{"_ZTh", "_ZTv", "_ZTc"},
                     [&](const char *prefix) { return function.getName().starts_with(prefix); }))
      functions.push_back(&function);
  for (llvm::GlobalValue *function : functions)
    expect<llvm::Function>(function)->addFnAttr(attribute::virtual_key, std::to_string(key_of(*function)));
  llvm::appendToUsed(module, functions);
  return true;
}

} // namespace ferry::passes
