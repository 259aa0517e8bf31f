#include "runtime/tasks/hand_over.h"

#include "runtime/tasks/known_libomp.h"

namespace ferry {
namespace {

std::atomic<bool> is_translating{false};

TargetTask &task_of(libomp::Task &task) { return *static_cast<TargetTask *>(task.data.load()); }

std::int32_t release_task(std::int32_t /*thread*/, libomp::Task *task) noexcept try {
  task_of(*task).release();
  return 0;
} catch (const std::exception &error) {
  die(fmt::format("cannot start a target task: {}", error.what()));
}

} // namespace

// A cancelled task would never be released.
bool can_hand_over() {
  static const bool answer = can_share_queues() && omp_get_cancellation() == 0 && is_known_libomp();
  return answer;
}

void note_translated_dependences() {
  if (!has_translated_dependences())
    is_translating = true;
}
bool has_translated_dependences() { return is_translating.load(std::memory_order_relaxed); }

bool can_hand_over_child() { return can_hand_over() && omp_in_final() == 0; }

const void *current_parent(std::int32_t thread) { return __kmpc_omp_get_target_async_handle_ptr(thread); }

libomp::Task *make_libomp_task(std::unique_ptr<TargetTask> task, const void *location, std::int32_t thread,
                               std::size_t size, std::size_t shared_size) {
  // The task is undeferred, so the thread that completes its last predecessor runs it without queueing it. It
  // is untied because libomp ends it through the first thread's task queue. From there a thread in `taskwait`
  // could take a tied task only if it was one of its own, and only from either end.
  libomp::Task *made = __kmpc_omp_task_alloc(location, thread, libomp::undeferred | libomp::detachable, size,
                                             shared_size, release_task);
  task->parent = current_parent(thread);
  task->default_device = omp_get_default_device();
  task->completion = __kmpc_task_allow_completion_event(location, thread, made);
  made->data = task.release();
  return made;
}

TargetTask *find_target_task(libomp::Task &task) {
  return task.routine == release_task ? &task_of(task) : nullptr;
}

void submit_target_task(libomp::Task &task, const void *location, std::int32_t thread, Dependences first,
                        Dependences second) {
  TargetTask &own = task_of(task);
  LibompDependences lists = translate_for_target(own, first, second);
  trim_history(task_graph(), own, thread);
  task_graph().add(own);
  lists.submit_detachable(location, thread, &task);
}

} // namespace ferry
