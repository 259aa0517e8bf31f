#include "compiler/passes/analysis/long_doubles.h"

namespace ferry::passes {

bool is_long(const llvm::Type *type) {
  return type->isX86_FP80Ty() || type->isFP128Ty() ||
         (type->isStructTy() && llvm::any_of(type->subtypes(), is_long));
}

bool uses_long(const llvm::Instruction &instruction) {
  return is_long(instruction.getType()) ||
         llvm::any_of(instruction.operands(),
                      [](const llvm::Value *operand) { return is_long(operand->getType()); });
}

bool passes_long(const llvm::Function &function) {
  return llvm::any_of(function.getFunctionType()->subtypes(), is_long);
}

} // namespace ferry::passes
