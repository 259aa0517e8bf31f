#pragma once

#include "runtime/constructs/backlog.h"

namespace ferry {

/// The runtime's half of compiler/passes/optimize/move_waits.cpp, on one device. The compiler proves that the
/// code after a construct reads no clock, calls nothing unknown and tells no other thread. This checks that
/// the construct itself has no effect that such code could see, and then lets it return at once. Each thread
/// has its own backlog.
class MovedWaits {
public:
  explicit MovedWaits(Device &device);

  // These are for the calling thread, on whichever device it has pending work.
  /// The thread's next construct may return before it has finished.
  static void permit();
  static bool take_permission();
  static void wait();
  /// Whether a pending kernel may reach pinned or managed memory, which the host must then leave alone.
  static bool may_reach_host();

  /// Whether the thread's construct goes through `claim` and `complete`. If not, call `wait` first.
  bool takes(bool has_permission) const;
  Queue::Claim claim();
  void complete(QueuedConstruct &queued, bool has_permission);

  /// Makes a work stream wait, on the device, for the pending constructs of all threads.
  void precede(WorkStream &work_stream);

private:
  Device &device_;
  const bool is_on_;
  PerThread<Backlog> backlogs_;
};

} // namespace ferry
