#include "compiler/passes/analysis/escapes.h"

#include "compiler/passes/ir.h"

namespace ferry::passes {

bool stays_in_frame(const llvm::AllocaInst &variable,
                    llvm::function_ref<bool(const llvm::CallBase &, const llvm::Use &)> allows) {
  llvm::SetVector<const llvm::Value *> addresses;
  addresses.insert(&variable);
  for (std::size_t next = 0; next < addresses.size(); ++next)
    for (const llvm::Use &use : addresses[next]->uses()) {
      const auto *user = expect<llvm::Instruction>(use.getUser());
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
        addresses.insert(user);
      } else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(user)) {
        if (store->getValueOperand() == use.get())
          return false;
      } else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user)) {
        if (!llvm::isa<llvm::MemIntrinsic>(call) && !call->isLifetimeStartOrEnd() &&
            !(call->isArgOperand(&use) && allows(*call, use)))
          return false;
      } else if (!llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user)) {
        return false;
      }
    }
  // A phi or a select must not mix the variable's address with another object's.
  return llvm::all_of(addresses, [&](const llvm::Value *address) {
    return !llvm::isa<llvm::PHINode, llvm::SelectInst>(address) ||
           llvm::all_of(expect<llvm::User>(address)->operands(), [&](const llvm::Value *operand) {
             return !operand->getType()->isPointerTy() || addresses.contains(operand);
           });
  });
}

} // namespace ferry::passes
