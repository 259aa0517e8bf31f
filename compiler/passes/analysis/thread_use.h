// Whether code can tell how many teams and threads run it.
#pragma once

#include "compiler/passes/analysis/call_graph.h"

namespace ferry::passes {

/// The entry points with which a loop construct shares out its iterations and combines its results. They
/// write only the thread's own variables.
bool is_loop_entry(const llvm::Function &function);

/// Whether the function and its callees are known not to depend on the thread or team that runs them. With
/// `allows_loops`, they may have statically scheduled loops and parallel regions.
bool ignores_threads(llvm::Function &function, const CallGraph &graph, bool allows_loops);

} // namespace ferry::passes
