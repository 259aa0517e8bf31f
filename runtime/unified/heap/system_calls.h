#pragma once

#include "runtime/unified/heap/state.h"

namespace ferry::heap {

/// The C library's `syscall`, whose changes the heap does not follow.
extern constinit Replaced<long(long, ...)> system_call;
/// Whether the thread is within the program's call of `syscall`.
extern constinit thread_local bool is_in_system_call;

} // namespace ferry::heap
