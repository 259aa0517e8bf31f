#pragma once

#include "plugin/drivers/driver.h"

namespace ferry::cpu {

/// A stream is a real thread. Kernels must not run on the program's threads: one that opens `teams` from
/// inside a host parallel region or a helper task corrupts the host OpenMP library's state.
std::unique_ptr<Stream> make_stream();
std::unique_ptr<Event> make_event();
std::unique_ptr<Timer> make_timer();

bool on_stream_thread();

} // namespace ferry::cpu
