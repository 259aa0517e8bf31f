// Generic mode.
#pragma once

#include "compiler/passes/analysis/sequential_calls.h"

namespace ferry::passes {

/// Prepares a function that a generic kernel's main thread may run.
void share_with_workers(llvm::Function &function, const SequentialCalls &calls);

void start_generic_team(llvm::Function &kernel);

} // namespace ferry::passes
