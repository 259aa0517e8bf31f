#pragma once

#include "support/sync/waiting.h"

#include <condition_variable>
#include <functional>
#include <mutex>

namespace ferry {

/// Threads that take turns at one job. Only one works at a time, so that short steps keep their order and do
/// not contend, until its step has to wait for long: `pass_turn` then lets another go on.
///
/// The threads start when they are first needed and never end, so this must never be destroyed. Thread-safe.
class Workers {
public:
  enum class Progress : std::uint8_t {
    made,
    /// There is no work yet, but some will come without a call of `wake`, so the step must be polled.
    awaited,
    none,
  };

  Workers(const char *name, std::size_t most_threads, std::function<Progress()> step)
      : name_(name), most_threads_(most_threads), step_(std::move(step)) {}

  /// Has the step called again. Throws std::system_error if not even the first thread can be started.
  void wake();

  /// Whether the calling thread belongs to any `Workers`.
  static bool is_worker();

private:
  friend void pass_turn();

  void start_another();
  void serve();
  void work_through_turn();

  const char *const name_;
  const std::size_t most_threads_;
  const std::function<Progress()> step_;
  std::atomic<bool> started_{false};
  std::atomic<std::uint32_t> wakes_{0};
  Notifier woken_;

  std::mutex mutex_;
  std::condition_variable turn_freed_;
  bool turn_is_taken_ = false; // guarded by mutex_
  /// All the threads, and those of them that are within a step after passing their turn.
  std::size_t threads_ = 0;
  std::size_t waiting_threads_ = 0; // guarded by mutex_
};

} // namespace ferry
