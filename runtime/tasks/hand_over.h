// How a target task passes from libomp to Ferry.
#pragma once

#include "runtime/tasks/dependences.h"
#include "runtime/tasks/target_task.h"

namespace ferry {

/// Whether this process can hand tasks over at all. The answer never changes.
bool can_hand_over();

/// Says that the program was built by the wrappers, and so has its host tasks' dependences translated.
void note_translated_dependences();
bool has_translated_dependences();

/// Whether the calling task's next child can be handed over.
bool can_hand_over_child();

/// Makes the libomp task that stands for `task`, with room for its data. Its routine calls `task->release()`.
libomp::Task *make_libomp_task(std::unique_ptr<TargetTask> task, const void *location, std::int32_t thread,
                               std::size_t size = sizeof(libomp::Task), std::size_t shared_size = 0);
/// Null unless `make_libomp_task` made the task.
TargetTask *find_target_task(libomp::Task &task);
void submit_target_task(libomp::Task &task, const void *location, std::int32_t thread, Dependences first,
                        Dependences second = {});

/// An address that identifies the calling task as the parent of the tasks that it creates.
const void *current_parent(std::int32_t thread);

} // namespace ferry
