// Finds the host's `long double` in GPU code.
#pragma once

#include <llvm/IR/Function.h>

namespace ferry::passes {

/// The type of x86-64 or that of AArch64, or a struct that has one.
bool is_long(const llvm::Type *type);
bool uses_long(const llvm::Instruction &instruction);
bool passes_long(const llvm::Function &function);

} // namespace ferry::passes
