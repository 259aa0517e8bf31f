#include "runtime/tasks/descendants.h"

#include <mutex>
#include <utility>
#include <vector>

namespace ferry {

class Descendants {
public:
  explicit Descendants(int of_level) : level(of_level) {}

  void add() {
    const std::lock_guard lock(mutex_);
    ++open_;
  }

  void remove() {
    std::unique_lock lock(mutex_);
    libomp::Event *event = --open_ == 0 ? std::exchange(event_, nullptr) : nullptr;
    lock.unlock();
    if (event != nullptr)
      omp_fulfill_event(event);
  }

  bool is_over() {
    const std::lock_guard lock(mutex_);
    return open_ == 0;
  }

  /// Gives the calling task a child that is complete once all the tasks are. None may be added afterwards.
  void hold_current_task(std::int32_t thread) {
    add();
    libomp::Task *child =
        __kmpc_omp_task_alloc(nullptr, thread, libomp::undeferred | libomp::detachable, sizeof(libomp::Task),
                              0, [](std::int32_t, libomp::Task *) { return 0; });
    event_ = __kmpc_task_allow_completion_event(nullptr, thread, child);
    __kmpc_omp_task(nullptr, thread, child);
    remove();
  }

  /// The depth of the parallel region whose barrier must wait.
  const int level;

private:
  std::mutex mutex_;
  std::size_t open_ = 0; // guarded by mutex_
  /// Set while `open_` cannot reach 0.
  libomp::Event *event_ = nullptr;
};

namespace {

using Counts = std::vector<std::shared_ptr<Descendants>>;

/// Null while the thread has none, so that a thread's end has nothing to clean up.
constinit thread_local Counts *thread_counts = nullptr;
/// The level of the innermost `SchedulingPoint`, or -1.
constinit thread_local int scheduling_level = -1;

void give_to_thread(std::shared_ptr<Descendants> count) {
  if (thread_counts == nullptr)
    thread_counts = new Counts;
  std::erase_if(*thread_counts, [](const auto &earlier) { return earlier->is_over(); });
  thread_counts->push_back(std::move(count));
}

/// Those of the current parallel region that still have tasks.
Counts take_from_thread() {
  Counts taken;
  if (thread_counts == nullptr)
    return taken;
  std::erase_if(*thread_counts, [&taken, level = omp_get_level()](const auto &count) {
    if (count->level == level && !count->is_over())
      taken.push_back(count);
    return count->level >= level;
  });
  if (thread_counts->empty())
    delete std::exchange(thread_counts, nullptr);
  return taken;
}

bool is_at_scheduling_point() { return scheduling_level == omp_get_level(); }

std::int32_t run_keeper(std::int32_t thread, libomp::Task *keeper) {
  const std::unique_ptr<Counts> counts(static_cast<Counts *>(keeper->data.load()));
  if (is_at_scheduling_point()) {
    for (const auto &count : *counts)
      give_to_thread(count);
    return 0;
  }
  // The tasks that this thread runs meanwhile leave their counts to this keeper.
  const SchedulingPoint waiting;
  for (; !counts->empty(); *counts = take_from_thread()) {
    for (const auto &count : *counts)
      count->hold_current_task(thread);
    __kmpc_omp_taskwait(nullptr, thread);
  }
  return 0;
}

} // namespace

std::shared_ptr<Descendants> count_descendant() {
  const int level = omp_get_level();
  if (level == 0 || omp_in_explicit_task() == 0)
    return nullptr;
  const bool has_count = thread_counts != nullptr && thread_counts->back()->level == level;
  const auto count = has_count ? thread_counts->back() : std::make_shared<Descendants>(level);
  count->add();
  if (!has_count)
    give_to_thread(count);
  return count;
}

void count_off(Descendants &descendants) { descendants.remove(); }

void keep_descendants_after_task() {
  if (thread_counts == nullptr || is_at_scheduling_point())
    return;
  Counts counts = take_from_thread();
  if (counts.empty())
    return;
  // It is untied, so that its thread may run any other task while it waits.
  const std::int32_t thread = __kmpc_global_thread_num(nullptr);
  libomp::Task *keeper =
      __kmpc_omp_task_alloc(nullptr, thread, /*flags=*/0, sizeof(libomp::Task), 0, run_keeper);
  keeper->data = new Counts(std::move(counts));
  __kmpc_omp_task(nullptr, thread, keeper);
}

void await_descendants_at_barrier() {
  for (const auto &count : take_from_thread())
    count->hold_current_task(__kmpc_global_thread_num(nullptr));
}

SchedulingPoint::SchedulingPoint() : outer_level_(std::exchange(scheduling_level, omp_get_level())) {}

SchedulingPoint::~SchedulingPoint() { scheduling_level = outer_level_; }

} // namespace ferry
