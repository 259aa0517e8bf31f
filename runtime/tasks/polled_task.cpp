#include "runtime/tasks/polled_task.h"

#include "runtime/abi/libomp.h"
#include "runtime/devices/devices.h"

namespace ferry {
namespace {

/// A chain of short kernels is quickest if each task ends without being queued again.
constexpr std::chrono::microseconds longest_wait(25);

/// Tasks whose handle is set, and whether the process has begun to exit.
std::atomic<std::size_t> unfinished_tasks{0};
std::atomic<bool> exiting{false};

class Deferred final : public FinishStep {
public:
  Deferred(Device &device, QueuedConstruct queued) : device_(device), queued_(std::move(queued)) {}

  void finish(std::exception_ptr failure) noexcept override {
    queued_.finish(failure);
    // `poll_task` may delete this object as soon as the flag is set.
    over_.store(true, std::memory_order_release);
  }

  bool poll() {
    if (!over_.load(std::memory_order_acquire))
      device_.collector().reap_one();
    return over_.load(std::memory_order_acquire);
  }

  /// Backs off between polls, since libomp gives the thread this task again at once.
  void rest() { backoff_.pause(); }

private:
  Device &device_;
  QueuedConstruct queued_;
  Backoff backoff_;
  std::atomic<bool> over_{false};
};

} // namespace

/// It does not wait within a parallel region, where there may be a task that only this thread would run.
/// libomp does not shut down from there, so the wait is not needed either.
void end_deferral() {
  exiting = true;
  if (unfinished_tasks != 0 && !open_targets().empty() && omp_in_parallel() == 0)
    wait_until([] { return unfinished_tasks == 0; });
}

void **find_task_handle() {
  if (settings().synchronous || settings().check)
    return nullptr;
  // Where libomp runs tasks at once it keeps no dependences, so a task must be over when it returns.
  if (omp_get_num_threads() == 1 || omp_in_final() != 0)
    return nullptr;
  // Without a task team nobody would ever poll.
  const std::int32_t thread = __kmpc_global_thread_num(nullptr);
  void **handle = __kmpc_omp_has_task_team(thread) ? __kmpc_omp_get_target_async_handle_ptr(thread) : nullptr;
  return handle != nullptr && *handle == nullptr ? handle : nullptr;
}

void finish_or_defer(Device &device, QueuedConstruct &queued, void **handle) {
  Queue &queue = queued.queue();
  WorkStream &work_stream = queue.work_stream();
  while (!work_stream.busy() ||
         work_stream.stream().finishes_within(std::min<Clock::duration>(longest_wait, spin_time()))) {
    work_stream.mark_finished();
    if (queued.construct().advance())
      return;
  }
  queued.construct().note_deferral();
  auto *deferred = new Deferred(device, std::move(queued));
  *handle = deferred;
  ++unfinished_tasks;
  queue.mark(queue.push(*deferred));
  if (exiting)
    poll_task(handle);
}

void poll_task(void **handle) {
  auto *deferred = static_cast<Deferred *>(*handle);
  if (deferred == nullptr)
    return;
  if (exiting)
    wait_until([deferred] { return deferred->poll(); });
  if (!deferred->poll())
    return deferred->rest();
  delete deferred;
  *handle = nullptr;
  --unfinished_tasks;
}

} // namespace ferry
