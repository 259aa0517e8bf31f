// The GPU's rules for memory: which addresses a thread can reach, and what happens at the others.
#pragma once

#include "plugin/drivers/sim/gpu_thread.h"

namespace ferry::sim {

/// The host's address for an access to a generic address. Where the GPU would fault, so does the thread.
/// Under a monitor a stray access is reported instead, and goes to the thread's `discard` buffer.
Address resolve_access(GpuThread &thread, Range range, unsigned access, u64 site);

} // namespace ferry::sim
