// The loop in which a thread goes through its iterations of a combined loop.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace ferry::passes {

llvm::SmallVector<llvm::Loop *> list_thread_loops(const llvm::LoopInfo &loops);

/// Whether the loop mostly waits for memory, and several copies of its body would fit a thread's registers.
bool has_small_body(const llvm::Loop &loop);

} // namespace ferry::passes
