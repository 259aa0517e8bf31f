// SPMD mode for a kernel that has sequential code.
#pragma once

#include "compiler/passes/analysis/sequential_calls.h"

namespace ferry::passes {

/// Lets all the threads of a block run the kernel's sequential code.
void spmdize(llvm::Function &kernel, const SequentialCalls &calls, std::uint64_t largest_replicated);

} // namespace ferry::passes
