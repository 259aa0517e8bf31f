#include "support/sync/workers.h"

#include "support/sync/threads.h"

#include <utility>

namespace ferry {
namespace {

thread_local bool is_workers_thread = false;
/// Set while this thread is within a step and has the turn.
thread_local Workers *turn_of = nullptr;

} // namespace

bool Workers::is_worker() { return is_workers_thread; }

void Workers::wake() {
  if (!started_.load(std::memory_order_acquire)) [[unlikely]] {
    const std::lock_guard lock(mutex_);
    if (threads_ == 0)
      start_another();
    started_.store(true, std::memory_order_release);
  }
  wakes_.fetch_add(1);
  woken_.notify();
}

/// The caller holds the mutex.
void Workers::start_another() {
  start_thread(name_, [this] { serve(); }).detach();
  ++threads_;
}

void pass_turn() {
  Workers *workers = std::exchange(turn_of, nullptr);
  if (workers == nullptr)
    return;
  const std::lock_guard lock(workers->mutex_);
  workers->turn_is_taken_ = false;
  workers->turn_freed_.notify_one();
  if (++workers->waiting_threads_ < workers->threads_ || workers->threads_ == workers->most_threads_)
    return;
  try {
    workers->start_another();
  } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch): this one works on later
  }
}

void Workers::serve() {
  is_workers_thread = true;
  for (std::unique_lock lock(mutex_);; --waiting_threads_) {
    turn_freed_.wait(lock, [this] { return !turn_is_taken_; });
    turn_is_taken_ = true;
    lock.unlock();
    work_through_turn();
    lock.lock();
  }
}

void Workers::work_through_turn() {
  // An idle worker spins only if it leaves a core to spare beside a submitter, a reaper and the program.
  static const bool has_spare_cores = own_share_of_cores() > 3;
  for (Backoff backoff;;) {
    const auto is_woken = [this, before = wakes_.load()] { return wakes_.load() != before; };
    turn_of = this;
    const Progress progress = step_();
    if (std::exchange(turn_of, nullptr) == nullptr)
      return;

    if (progress == Progress::none) {
      while (!is_woken())
        if (!has_spare_cores || !backoff.spin())
          woken_.sleep_unless(is_woken);
    } else if (progress == Progress::awaited && !backoff.spin()) {
      woken_.sleep_unless(is_woken, backoff.nap_time());
    }
    if (progress == Progress::made || is_woken())
      backoff = {};
  }
}

} // namespace ferry
