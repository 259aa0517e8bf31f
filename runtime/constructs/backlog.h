#pragma once

#include "runtime/constructs/queued_construct.h"

namespace ferry {

/// Blocking constructs that have returned before they have finished. They are in one queue, in their order,
/// and have lowered their counts. It has one user at a time, but any thread may call `precede`.
class Backlog {
public:
  explicit Backlog(Device &device) : device_(device) {}

  bool is_empty() const { return in_flight_.load() == 0; }

  /// The queue for the next construct.
  Queue::Claim claim();
  /// Takes over a construct that has been started on the claimed queue. False if its counts cannot fall yet.
  bool add(QueuedConstruct &queued);
  /// Takes such a construct to its end, and all before it.
  static void finish_with(QueuedConstruct &queued);
  /// Waits on the host for all the constructs.
  void drain();

  /// Makes a work stream's later work wait, on the device, for the constructs so far.
  void precede(WorkStream &work_stream) {
    if (!is_empty()) [[unlikely]]
      make_wait(work_stream);
  }

private:
  class Step;

  void make_wait(WorkStream &work_stream);

  Device &device_;
  /// It is raised before a construct lowers its counts.
  std::atomic<std::size_t> in_flight_{0};
  Queue::Ticket last_;
  /// It changes only while nothing is in flight.
  std::atomic<Queue *> queue_{nullptr};
};

} // namespace ferry
