// Variables that the threads of a team share.
#pragma once

#include <llvm/IR/Instructions.h>

namespace ferry::passes {

/// Moves a variable of a kernel to shared memory.
void make_team_variable(llvm::AllocaInst &variable);

llvm::Constant *add_team_variable(llvm::Function &kernel, llvm::Type *type, llvm::Align alignment);

} // namespace ferry::passes
