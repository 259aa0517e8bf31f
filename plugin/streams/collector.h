#pragma once

#include "plugin/streams/event_pool.h"

#include <exception>

namespace ferry {

/// What is left to do once some device work has finished. It owns whatever must outlive that work.
class FinishStep {
public:
  /// Called once, on whichever thread reaps it, with no lock held. `failure` is set if the work failed.
  /// It may hand itself to the collector again.
  virtual void finish(std::exception_ptr failure) noexcept = 0;

protected:
  ~FinishStep() = default;
};

/// The event garbage collector: holds finish steps until their events have passed. It has no thread of its
/// own; those who submit and those who wait do the reaping. Thread-safe.
class Collector {
public:
  explicit Collector(std::size_t bound) : bound_(bound) { pending_.reserve(bound); }

  /// Reaps until fewer than the bound are outstanding, waiting if need be. Call it before starting work that
  /// will be deferred: the bound is then exceeded by at most one step for each thread.
  void make_room();

  void defer(EventPool::Loan event, FinishStep &step);

  /// Runs the oldest step whose event has passed. Never waits for the device, nor for another reaper.
  /// Returns whether it ran one.
  bool reap_one();

  /// Like `reap_one`, but considers only `step`.
  bool reap(const FinishStep &step);

  /// Waits until every step has run.
  void drain();

  std::size_t bound() const { return bound_; }
  /// Steps that are waiting or running.
  std::size_t outstanding() const { return outstanding_.load(); }

private:
  struct Pending {
    EventPool::Loan event;
    FinishStep *step;
  };

  bool reap_first(const FinishStep *only);

  const std::size_t bound_;
  std::atomic<std::size_t> outstanding_{0};
  SpinLock lock_;
  std::vector<Pending> pending_; // oldest first; guarded by lock_
};

} // namespace ferry
