#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace ferry {

/// Linux's number for the calling thread. The C library has `gettid` only from version 2.30.
inline pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

} // namespace ferry
