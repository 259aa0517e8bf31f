#include "runtime/tasks/target_task.h"

#include "runtime/devices/devices.h"
#include "support/sync/workers.h"

#include <ranges>

namespace ferry {
namespace {

/// A chain gets a mark after at most this many tasks. Their completion then overlaps the submission of the
/// rest, and other chains get their turn.
constexpr std::size_t tasks_per_mark = 16;
/// As many constructs can wait on the host at once as with libomp's helper threads.
constexpr std::size_t most_workers = 8;

thread_local TargetTask *current_task = nullptr;

/// Waits at exit for the program's target tasks. Those that libomp has not released are left to its own
/// shutdown, and a thread that exits from within a region or a task waits for nothing.
void await_tasks_at_exit() {
  TaskGraph &graph = task_graph();
  if (!graph.advances() || open_targets().empty() || Workers::is_worker() || omp_in_parallel() != 0)
    return;
  wait_until(
      [&, last = graph.last_serial()] { return !graph.advances() || graph.is_complete_through(last); });
}

} // namespace

class TaskList {
public:
  void push(TargetTask &task, bool goes_first) {
    const std::lock_guard lock(lock_);
    if (goes_first)
      tasks_.push_front(&task);
    else
      tasks_.push_back(&task);
    is_empty_.store(false, std::memory_order_relaxed);
  }

  TargetTask *pop() {
    if (is_empty_.load(std::memory_order_relaxed))
      return nullptr;
    const std::lock_guard lock(lock_);
    if (tasks_.empty())
      return nullptr;
    TargetTask *task = tasks_.front();
    tasks_.pop_front();
    is_empty_.store(tasks_.empty(), std::memory_order_relaxed);
    return task;
  }

private:
  SpinLock lock_;
  std::deque<TargetTask *> tasks_;   // guarded by lock_
  std::atomic<bool> is_empty_{true}; // changed under lock_
};

TaskGraph &task_graph() {
  static auto &graph = *new TaskGraph;
  return graph;
}

/// The threads of one device.
class TargetTask::Runner {
public:
  explicit Runner(Device &device) : device_(device) {}

  void submit_later(TargetTask &task, bool goes_first) {
    ready_.push(task, goes_first);
    submitters_.wake();
  }
  void complete_later(TargetTask &task) {
    finished_.push(task, /*goes_first=*/false);
    reapers_.wake();
  }
  void note_mark() { reapers_.wake(); }

  /// How many tasks have work in the device's queues. Reapers poll while there are any, since any thread may
  /// add the mark that lets one finish.
  std::atomic<std::size_t> queued_tasks{0};

private:
  using Progress = Workers::Progress;

  Progress submit_one() {
    TargetTask *task = ready_.pop();
    if (task != nullptr)
      task->submit();
    return task != nullptr ? Progress::made : Progress::none;
  }

  Progress reap_one() {
    if (TargetTask *task = finished_.pop()) {
      task->complete();
      return Progress::made;
    }
    if (queued_tasks == 0)
      return Progress::none;
    return device_.collector().reap_one() ? Progress::made : Progress::awaited;
  }

  Device &device_;
  TaskList ready_;
  TaskList finished_;
  Workers submitters_{"ferry-submit", most_workers, [this] { return submit_one(); }};
  Workers reapers_{"ferry-reap", most_workers, [this] { return reap_one(); }};
};

TargetTask::Runner &TargetTask::runner_of(Target &target) {
  static auto &runners = []() -> auto & {
    std::atexit(await_tasks_at_exit);
    return *new std::vector<std::atomic<Runner *>>(device_count());
  }();
  std::atomic<Runner *> &slot = runners.at(target.observed.number);
  Runner *runner = slot.load(std::memory_order_acquire);
  if (runner != nullptr)
    return *runner;
  auto made = std::make_unique<Runner>(target.device);
  return slot.compare_exchange_strong(runner, made.get()) ? *made.release() : *runner;
}

void TargetTask::release() {
  if (task_graph().release(*this))
    runner_of(target_).submit_later(*this, /*goes_first=*/false);
}

TargetTask *TargetTask::take_current() { return std::exchange(current_task, nullptr); }

void TargetTask::await() {
  for (const Queue::Ticket ticket : tickets)
    ticket.queue->mark(ticket);
  wait_until([this] { return are_complete(); });
}

Queue::Claim TargetTask::claim_queue(Target &target) {
  if (&target != &target_)
    await();
  working_target_ = &target;
  Queue::Claim claim;
  for (const Queue::Ticket ticket : tickets)
    if (!claim && !are_complete())
      claim = ticket.queue->claim_after(ticket);
  if (!claim)
    claim = target.device.queues().claim();
  claim->make_room();
  for (const Queue::Ticket ticket : tickets)
    if (ticket.queue != claim.get() && !are_complete())
      ticket.queue->precede(ticket, claim->work_stream());
  return claim;
}

QueuedConstruct &TargetTask::begin_construct(Target &target) {
  return construct_.emplace(target, claim_queue(target));
}

WorkStream &TargetTask::begin_work() {
  claim_ = claim_queue(target_);
  target_.run_ahead.precede(claim_->work_stream());
  return claim_->work_stream();
}

void TargetTask::abandon() {
  construct_.reset();
  claim_.reset();
}

void TargetTask::submit() noexcept {
  current_task = this;
  bool can_be_followed = run();
  current_task = nullptr;
  if (!construct_ && !claim_) {
    for (const Queue::Ticket ticket : tickets)
      ticket.queue->mark(ticket);
    finish_part();
    return finish_own_part();
  }

  Queue &queue = construct_ ? construct_->queue() : *claim_;
  if (construct_) {
    Construct &construct = construct_->construct();
    construct.note_deferral();
    can_be_followed = construct.has_unobservable_end() && construct.release_early(/*all=*/false);
    if (can_be_followed)
      claim_ = construct_->take_claim();
  }
  Runner &runner = runner_of(*working_target_);
  ++runner.queued_tasks;
  const Queue::Ticket ticket = queue.push(*this);
  const bool needs_mark = queue.unmarked() >= tasks_per_mark;
  TaskGraph::Nodes ready;
  bool successor_will_mark = false;
  if (can_be_followed && working_target_ == &target_) {
    claim_.reset();
    successor_will_mark = task_graph().note_queued(*this, ticket, ready);
  }
  if (needs_mark || !successor_will_mark)
    queue.mark(ticket);
  runner.note_mark();
  // Depth first: a chain then gives its memory back before the next one takes any.
  for (TaskGraph::Node *successor : ready | std::views::reverse)
    runner.submit_later(static_cast<TargetTask &>(*successor), !needs_mark);
  finish_own_part();
}

void TargetTask::finish(std::exception_ptr failure) noexcept {
  --runner_of(*working_target_).queued_tasks;
  failure_ = std::move(failure);
  finish_own_part();
}

/// Only a worker completes a task. On a thread of its team, libomp would run the task's host successors at
/// once, and that thread may be in the middle of a construct.
void TargetTask::finish_own_part() {
  if (!finish_part())
    return;
  if (Workers::is_worker())
    complete();
  else
    runner_of(target_).complete_later(*this);
}

void TargetTask::complete() noexcept {
  TaskGraph::Nodes finished{this};
  TaskGraph::Nodes ready;
  while (!finished.empty()) {
    const std::unique_ptr<TargetTask> task(static_cast<TargetTask *>(finished.back()));
    finished.pop_back();
    if (task->construct_)
      task->construct_->finish(task->failure_);
    else if (task->failure_)
      task->report(task->failure_);
    task->claim_.reset();
    task->destroy_private_copies();
    omp_fulfill_event(task->completion);
    task_graph().remove(*task, ready, finished);
    for (TaskGraph::Node *node : ready) {
      auto &successor = static_cast<TargetTask &>(*node);
      runner_of(successor.target_).submit_later(successor, /*goes_first=*/true);
    }
    ready.clear();
  }
}

} // namespace ferry
