// Variables that are too large for a GPU thread's frame, or whose size is known only at run time. They are on
// a stack of the thread's or the team's while that has room, and then on the device heap. A thread frees its
// own in the reverse order of allocating them.
#pragma once

#include "runtime/gpu/state.h"

namespace ferry::device {

extern "C" void *__ferry_push_variable(u64 size, u64 alignment);
/// Frees the variables that the thread has pushed since it took the mark.
extern "C" void __ferry_pop_variables(void *mark);
extern "C" void *__ferry_heap_mark();

/// The distance between two threads' copies of a variable from `__ferry_push_thread_copies`.
u64 distance_between_copies(const void *copy);

} // namespace ferry::device
