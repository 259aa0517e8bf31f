#pragma once

#include "plugin/streams/event_pool.h"

#include <exception>

namespace ferry {

/// What is left to do once some device work has finished. It owns whatever must outlive that work.
class FinishStep {
public:
  /// Called once, on whichever thread reaps the step, without the collector's lock. `failure` is set if the
  /// work failed. The step may hand itself to the collector again.
  virtual void finish(std::exception_ptr failure) noexcept = 0;

protected:
  ~FinishStep() = default;
};

/// The event garbage collector: holds finish steps until their events have passed. It has no thread of its
/// own; those who wait do the reaping. Thread-safe.
class Collector {
public:
  /// It allocates nothing for up to `capacity` steps.
  explicit Collector(std::size_t capacity) { pending_.reserve(capacity); }

  void defer(EventPool::Loan event, FinishStep &step);
  /// Borrows the event, which must last until the step has run.
  void defer(Event &event, FinishStep &step);

  /// Runs the oldest step whose event has passed. Never waits for the device, nor for another reaper.
  /// Returns whether it ran one.
  bool reap_one();

  /// Reaps, and pauses when there is nothing to reap, until `done()` holds.
  template <class Predicate> void reap_until(Predicate done) {
    for (Backoff backoff; !done();)
      if (!reap_one())
        backoff.pause();
  }

  /// Waits until every step has run.
  void drain();

  /// Steps that are waiting or running.
  std::size_t outstanding() const { return outstanding_.load(); }

private:
  struct Pending {
    Event *event;
    FinishStep *step;
    /// Empty if the event is the step's own.
    EventPool::Loan loan;
  };

  void add(Pending pending);

  std::atomic<std::size_t> outstanding_{0};
  SpinLock lock_;
  std::vector<Pending> pending_; // oldest first; guarded by lock_
};

} // namespace ferry
