// Allocations of whole pages: managed memory if the runtime gives it, and else host memory.
#pragma once

#include "runtime/unified/heap/callers.h"

namespace ferry::heap::large {

/// Null if there is no memory. `alignment` is a power of 2.
void *allocate(std::size_t size, std::size_t alignment, bool is_zeroed, Caller caller);

/// These two return false and 0 for a block that is not a large allocation.
bool release(void *block);
std::size_t usable_size(const void *block);

} // namespace ferry::heap::large
