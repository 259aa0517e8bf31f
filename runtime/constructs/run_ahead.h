#pragma once

#include "runtime/constructs/queued_construct.h"

namespace ferry {

/// FERRY_RUN_AHEAD on one device. All blocking constructs go through one queue, one thread at a time, so
/// whatever the host has ordered stays in order. Those whose effects the host cannot see return at once.
///
/// An address is *exposed* once the program has been told it, and so could hand it to other code.
class RunAhead {
public:
  explicit RunAhead(Device &device);

  bool is_on() const { return is_on_; }

  /// The caller holds this from `claim` to the end of `complete`.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
  Queue::Claim claim();
  /// Finishes a construct that has been started on the claimed queue, or takes it over and lets it run ahead.
  void complete(QueuedConstruct &queued);

  /// Makes a work stream's later work wait, on the device, for the constructs that have run ahead.
  void precede(WorkStream &work_stream) {
    if (in_flight_.load() != 0) [[unlikely]]
      make_wait(work_stream);
  }
  /// Waits on the host for the constructs that have run ahead.
  void drain();

  /// From now on, mapped data may hold pointers to memory that other code uses too.
  static void note_exposure();
  /// Whether the host can see nothing of what a construct that has been started still has to do.
  static bool suits(Device &device, const Construct &construct);

private:
  class Step;

  void make_wait(WorkStream &work_stream);

  Device &device_;
  const bool is_on_;
  /// How many constructs are running ahead. It is raised before a construct lowers its counts.
  std::atomic<std::size_t> in_flight_{0};
  std::mutex mutex_;
  Queue::Ticket last_;                  // guarded by mutex_
  std::atomic<Queue *> queue_{nullptr}; // changed under mutex_, and only while nothing is in flight
};

} // namespace ferry
