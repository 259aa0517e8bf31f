// Tells a `distribute` chunk that the compiler chose from one that the program asked for.
//
// For a combined loop without `dist_schedule`, clang passes the block size as the chunk. The runtime may then
// deal the iterations out as it likes; with `dist_schedule(static, 128)` it may not, though the number is
// the same. So the runtime gives the compiler that number in a form that nothing else has, and asks the
// optimiser whether the chunk is that very value. Where it cannot tell, the chunk is taken at its word.
#pragma once

#include "runtime/device/gpu.h"

namespace ferry::device {

/// Equal to `block_size()`, which the optimiser does not know.
[[gnu::const]] u32 compilers_block_size();

/// Whether the optimiser can prove the condition true where this is called.
bool provably(bool condition);

} // namespace ferry::device
