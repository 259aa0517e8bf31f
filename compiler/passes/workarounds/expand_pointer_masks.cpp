// LLVM 22's back end crashes at `llvm.ptrmask` of a pointer into the stack, which `va_arg` makes for a
// `double`. Here the pointer is moved by the same distance instead.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool expand_pointer_masks(llvm::Module &module) {
  const auto masks = calls_to(module, "llvm.ptrmask");
  for (llvm::CallInst *call : masks) {
    llvm::IRBuilder<> builder(call);
    llvm::Value *pointer = call->getArgOperand(0);
    llvm::Value *mask = call->getArgOperand(1);
    llvm::Value *address = builder.CreatePtrToInt(pointer, mask->getType());
    llvm::Value *distance = builder.CreateSub(builder.CreateAnd(address, mask), address);
    replace_instruction(*call, builder.CreatePtrAdd(pointer, distance));
  }
  return !masks.empty();
}

} // namespace ferry::passes
