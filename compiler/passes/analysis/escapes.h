// Whether the address of a variable leaves its function.
#pragma once

#include <llvm/IR/Instructions.h>

namespace ferry::passes {

/// Whether `allows` holds for every call that is given a variable's address or one within it, and all its
/// other uses are plain accesses.
bool stays_in_frame(const llvm::AllocaInst &variable,
                    llvm::function_ref<bool(const llvm::CallBase &, const llvm::Use &)> allows);

} // namespace ferry::passes
