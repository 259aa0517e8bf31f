// Memory for variables that outlive a call or that other threads may use. A GPU thread's own stack is
// invisible to the others.
#pragma once

#include "runtime/device/gpu.h"

/// Aligned to 16 bytes. A thread frees in the reverse order of allocating.
extern "C" void *__kmpc_alloc_shared(ferry::device::u64 size);
extern "C" void __kmpc_free_shared(void *memory, ferry::device::u64 size);
