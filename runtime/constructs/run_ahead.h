#pragma once

#include "runtime/constructs/backlog.h"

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
  Queue::Claim claim() { return backlog_.claim(); }
  /// Finishes a construct that has been started on the claimed queue, or takes it over and lets it run ahead.
  void complete(QueuedConstruct &queued);

  /// Makes a work stream's later work wait, on the device, for the constructs that have run ahead.
  void precede(WorkStream &work_stream) { backlog_.precede(work_stream); }
  /// Waits on the host for the constructs that have run ahead.
  void drain();

  /// From now on, mapped data may hold pointers to memory that other code uses too.
  static void note_exposure();
  /// Whether the host can see nothing of what a construct that has been started still has to do.
  static bool suits(Device &device, const Construct &construct);

private:
  Device &device_;
  const bool is_on_;
  std::mutex mutex_;
  Backlog backlog_; // guarded by mutex_
};

} // namespace ferry
