// The target tasks that routines and the interop construct make.
#pragma once

#include "runtime/tasks/hand_over.h"

#include <functional>

namespace ferry::api {

/// Throws if the list or one of its objects is not valid.
std::vector<libomp::Dependence> read_depend_objects(int count, void *const *objects);

/// A failure of `run` or `enqueue` ends the process, as there is no caller left to return it to.
struct TaskWork {
  const char *routine;
  /// Its device, or null.
  Target *target = nullptr;
  /// Does the work once the predecessors are complete.
  std::function<void()> run;
  /// May be empty. Enqueues the same work on a work stream of `target` that follows the predecessors.
  std::function<void(WorkStream &)> enqueue = nullptr;
  /// Whether the enqueued work writes host memory, and whether it includes work that is not Ferry's.
  bool writes_host = false;
  bool is_foreign = false;
};

/// Whether the calling task's next `spawn_task` for a device would use `enqueue`.
bool can_enqueue_tasks();
/// Makes a deferred target task.
void spawn_task(Dependences dependences, TaskWork work);

/// Returns once the earlier sibling tasks that these depend on have completed.
void wait_for_dependences(Dependences dependences);

} // namespace ferry::api
