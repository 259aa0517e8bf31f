// Solo mode makes each thread a team, so a block has several teams. Code must then not take its block for its
// team.
#pragma once

#include "compiler/passes/analysis/call_graph.h"

namespace ferry::passes {

/// One of the runtime's entry points that put a variable on the device heap.
bool takes_heap_variables(const llvm::Function &function);

/// Whether all that the kernel may call is known to work in solo mode.
bool allows_solo_mode(llvm::Function &kernel, const CallGraph &graph);

/// The entry point that makes a variable of run-time size.
constexpr const char *stack_entry = "__ferry_push_variable";

/// Whether the function itself is known to do the same in any block. This does not look at its callees.
bool ignores_block(llvm::Function &function);

} // namespace ferry::passes
