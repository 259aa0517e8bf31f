#pragma once

#include "runtime/constructs/construct.h"

namespace ferry {

struct Target;

/// False if constructs must stay on the threads that meet them, and apart from one another: for debugging, or
/// for a tool that expects their events there.
bool can_share_queues();

/// A construct that can outlive its thread's call, with the claim on its queue.
class QueuedConstruct {
public:
  QueuedConstruct(Target &target, Queue::Claim claim);

  Construct &construct() const { return *construct_->object; }
  /// Valid until `take_claim` or `finish`.
  Queue &queue() const { return *claim_; }

  /// Allowed only if `Construct::has_unobservable_end` holds, and before the queue can run the construct's
  /// step.
  Queue::Claim take_claim() { return std::move(claim_); }
  /// Takes the construct to its end, once its work so far has finished or failed.
  void finish(const std::exception_ptr &failure) noexcept;

private:
  Target *target_;
  Queue::Claim claim_;
  PerThread<Construct>::Loan construct_;
};

} // namespace ferry
