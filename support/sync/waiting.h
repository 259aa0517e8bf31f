// Ways to wait that cost nothing when the wait is short and no core when it is long.
#pragma once

#include "support/processor/processor.h"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace ferry {

using Clock = std::chrono::steady_clock;

/// Whether other threads have lately kept this process from its cores. A thread that yields then loses its
/// core for a whole time slice, while one that sleeps gets it back as soon as it is woken.
bool are_cores_contended();

/// How long a wait for the device spins before it sleeps, according to FERRY_WAIT and `are_cores_contended`.
Clock::duration spin_time();

/// Called by a thread whose wait has turned out to be long. If the thread belongs to a `Workers`, another of
/// those threads takes over the job.
void pass_turn();

/// The pause between two looks at something that another thread or the device will change.
class Backoff {
public:
  Backoff() = default;
  explicit Backoff(Clock::duration spin_limit) : spin_limit_(spin_limit) {}

  /// Pauses without sleeping. Once the time for spinning is over it returns false instead.
  bool spin() {
    if (++looks_ % looks_per_clock_read != 0 && !slow_) {
      relax_processor();
      return true;
    }
    return spin_slowly();
  }

  /// Spins, and later sleeps for a small part of the time waited so far.
  void pause() {
    if (!spin())
      nap(Clock::now() - start_);
  }
  /// How long `pause` would sleep. Valid once `spin` has returned false.
  Clock::duration nap_time() const { return nap_time(Clock::now() - start_); }

  /// Sleeps so briefly that a wait which has lasted `waited` grows by about 3% at most.
  static void nap(Clock::duration waited);

private:
  static constexpr unsigned looks_per_clock_read = 32;

  static Clock::duration nap_time(Clock::duration waited);
  bool spin_slowly();

  Clock::duration spin_limit_ = Clock::duration::min(); // min: ask spin_time() when it is needed
  Clock::time_point start_;
  unsigned looks_ = 0;
  bool slow_ = false;
};

template <class Predicate> void wait_until(Predicate done) {
  for (Backoff backoff; !done();)
    backoff.pause();
}

/// Gives up, and returns false, after about `patience`.
template <class Predicate> bool spin_until(Clock::duration patience, const Predicate &done) {
  for (Backoff backoff(patience); !done();)
    if (!backoff.spin())
      return false;
  return true;
}

/// For critical sections of well under a microsecond, where a sleeping mutex costs more than it saves.
class SpinLock {
public:
  bool try_lock() {
    return !locked_.load(std::memory_order_relaxed) && !locked_.exchange(true, std::memory_order_acquire);
  }
  void lock() {
    wait_until([this] { return try_lock(); });
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

private:
  std::atomic<bool> locked_{false};
};

/// Lets threads sleep until a condition may have changed. Notifying makes no system call while nobody sleeps.
class Notifier {
public:
  /// Unless `ready()` holds already, sleeps until a notification or the end of `limit`. May return early.
  template <class Predicate> void sleep_unless(Predicate ready, std::optional<Clock::duration> limit = {}) {
    const std::uint32_t notifications = notifications_.load();
    sleepers_.fetch_add(1);
    if (!ready())
      sleep(notifications, limit);
    sleepers_.fetch_sub(1);
  }

  /// Wakes up to `threads` sleepers. The caller must first store the change that they wait for, and that
  /// store must be sequentially consistent.
  void notify(int threads = INT32_MAX) {
    if (sleepers_.load() != 0)
      wake(threads);
  }

private:
  void sleep(std::uint32_t notifications, std::optional<Clock::duration> limit);
  void wake(int threads);

  std::atomic<std::uint32_t> notifications_{0};
  std::atomic<std::uint32_t> sleepers_{0};
  std::atomic<Clock::time_point> notified_at_;
};

} // namespace ferry
