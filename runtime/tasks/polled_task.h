// The general path of a `nowait` construct: libomp runs its task once the dependences are complete, and then
// polls it until the construct is over.
#pragma once

#include "runtime/constructs/queued_construct.h"

namespace ferry {

/// Where the calling task keeps its handle for `poll_task`, or null if the construct has to block.
void **find_task_handle();

/// Finishes a construct that has been started, if that takes only a moment. Otherwise it takes the construct
/// over, and sets the handle for `poll_task`.
void finish_or_defer(Device &device, QueuedConstruct &queued, void **handle);

/// Clears the handle once its construct is over.
void poll_task(void **handle);

/// Waits for the tasks so far. From now on every task ends when it is next run.
void end_deferral();

} // namespace ferry
