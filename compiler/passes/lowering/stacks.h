// The room in which a kernel keeps its variables of run-time size, before it turns to the device heap.
#pragma once

#include "compiler/passes/analysis/call_graph.h"
#include "include/contract/images.h"

namespace ferry::passes {

/// `place` is at the kernel's start, once it has its state. A kernel without such variables gets nothing.
void add_stacks(llvm::Instruction &place, const contract::KernelFacts &facts, const CallGraph &graph);

} // namespace ferry::passes
