// For an atomic update of a complex number, flang 22 tells the library that it has the size of a pointer, so
// only the real part of a `complex(8)` changes. The variable that receives the old value has the true size.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool size_complex_atomics(llvm::Module &module) {
  constexpr unsigned old_value_argument = 2;
  bool changed = false;
  for (llvm::CallInst *call : calls_to(module, "__atomic_")) {
    const llvm::StringRef name = call->getCalledOperand()->getName();
    if (name != "__atomic_load" && name != "__atomic_compare_exchange")
      continue;
    const auto *old_value =
        expect<llvm::AllocaInst>(call->getArgOperand(old_value_argument)->stripPointerCasts());
    const std::uint64_t size = module.getDataLayout().getTypeStoreSize(old_value->getAllocatedType());
    llvm::Value *given = call->getArgOperand(0);
    call->setArgOperand(0, llvm::ConstantInt::get(given->getType(), size));
    changed |= call->getArgOperand(0) != given;
  }
  return changed;
}

} // namespace ferry::passes
