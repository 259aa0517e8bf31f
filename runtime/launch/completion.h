// Runs a construct to its end: at once, or, for `nowait`, while libomp polls its task.
#pragma once

#include "runtime/launch/target.h"

namespace ferry {

/// Where the calling task keeps its handle for `poll_deferred`, or null if the construct has to block.
void **deferral_handle(bool nowait);

/// Completes the calling thread's construct, which has been started on the thread's lane. With a handle,
/// work that takes more than a moment is left to the collector, and the handle is set.
void complete(Target &target, void **handle);

/// Clears the handle once its construct is over.
void poll_deferred(void **handle);

/// Ends the process, unless it is ending anyway and has lost its driver.
void report_failure(const std::exception &failure, std::string_view message) noexcept;
/// The same for a construct that has been started.
void fail_construct(Target &target, Construct &construct, const std::exception &failure) noexcept;

} // namespace ferry
