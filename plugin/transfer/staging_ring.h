#pragma once

#include "plugin/streams/collector.h"
#include "support/base/no_copy.h"

#include <deque>

namespace ferry {

/// The pinned slots through which one device's large copies pass. They are pinned when first needed, up to
/// a budget, and shared by all threads. Thread-safe.
class StagingRing {
  struct Slot;

public:
  FERRY_NO_COPY(StagingRing);

  static constexpr std::size_t largest_slot = 4 * mib;

  struct Return {
    void operator()(Slot *slot) const { slot->finish(nullptr); }
  };
  /// Dropping it returns the slot at once, so the device must be done with it.
  using Loan = std::unique_ptr<Slot, Return>;

  StagingRing(Context &context, std::size_t budget);
  ~StagingRing();

  std::size_t slot_size() const { return slot_size_; }
  static Address address(const Loan &slot) { return slot->memory->address; }

  /// Empty if all the slots are in use.
  Loan try_take();
  /// Waits for a slot; the caller must hold none. Empty if no memory can be pinned at all.
  Loan take();
  /// The slot becomes free once `event` has passed.
  void return_after(Loan slot, EventPool::Loan event);

  /// Whether more than half the slots are idle or can still be pinned.
  bool is_mostly_free();
  std::size_t pinned_bytes() const;

private:
  struct Slot final : FinishStep {
    Slot(StagingRing &owner, std::unique_ptr<Staging> staging) : ring(owner), memory(std::move(staging)) {}
    void finish(std::exception_ptr failure) noexcept override;

    StagingRing &ring;
    std::unique_ptr<Staging> memory;
  };

  Slot *take_idle();
  Slot *pin_another();

  Context &context_;
  const std::size_t slot_size_;

  mutable SpinLock lock_;
  std::size_t most_slots_;   // guarded by lock_; falls when pinning fails
  std::size_t promised_ = 0; // guarded by lock_; slots that exist or are being pinned
  std::deque<Slot> slots_;   // guarded by lock_
  std::vector<Slot *> idle_; // guarded by lock_

  Collector in_flight_;
};

} // namespace ferry
