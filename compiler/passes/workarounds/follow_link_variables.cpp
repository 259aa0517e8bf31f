// A `declare target link` variable is where its reference pointer points. Flang 22 follows that in a target
// region, but lets a procedure use the image's own copy, which nothing ever fills.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/ReplaceConstant.h>

namespace ferry::passes {

bool follow_link_variables(llvm::Module &module) {
  bool changed = false;
  for (llvm::GlobalVariable &variable : module.globals()) {
    llvm::GlobalVariable *pointer = module.getNamedGlobal((variable.getName() + "_decl_tgt_ref_ptr").str());
    if (pointer == nullptr)
      continue;
    llvm::convertUsersOfConstantsToInstructions(&variable);
    llvm::DenseMap<llvm::Function *, llvm::Value *> addresses;
    for (llvm::Use &use : llvm::make_early_inc_range(variable.uses())) {
      auto *user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      if (user == nullptr)
        continue;
      llvm::Value *&address = addresses[user->getFunction()];
      if (address == nullptr) {
        llvm::IRBuilder<> builder(module.getContext());
        move_to_start(builder, *user->getFunction());
        address = builder.CreateLoad(variable.getType(), pointer);
      }
      use.set(address);
      changed = true;
    }
  }
  return changed;
}

} // namespace ferry::passes
