// libomp's barrier waits for the detached children of an implicit task, but not for those of an explicit task
// that has ended. So each thread counts the target tasks that its explicit tasks create, and makes its next
// barrier wait.
//
// A task may end while its thread is already in that barrier. It then leaves a *keeper*, which is an ordinary
// task that waits instead. A keeper that finds itself in `taskwait` or the like must not hold that up, and so
// gives its counts to that thread.
#pragma once

#include "runtime/abi/libomp.h"
#include "support/base/no_copy.h"

#include <memory>

namespace ferry {

class Descendants;

/// Counts a target task that the calling task is creating. Null if that is an implicit task.
std::shared_ptr<Descendants> count_descendant();
/// For when libomp has released the target task's successors.
void count_off(Descendants &descendants);

void keep_descendants_after_task();
void await_descendants_at_barrier();

/// Stands around a call in which libomp may run tasks, and that is no barrier.
class SchedulingPoint {
public:
  SchedulingPoint();
  FERRY_NO_COPY(SchedulingPoint);
  ~SchedulingPoint();

private:
  const int outer_level_;
};

} // namespace ferry
