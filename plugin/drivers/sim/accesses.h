// The GPU's rules for memory: which addresses a thread can reach, and what happens at the others.
#pragma once

#include "plugin/drivers/sim/gpu_thread.h"

namespace ferry::sim {

/// The host's address for an access to a generic address. Where the GPU would fault, so does the thread;
/// under a monitor the access is reported instead, and goes to a stand-in.
Address resolve_access(GpuThread &thread, Range range, unsigned access, u64 site);

} // namespace ferry::sim
