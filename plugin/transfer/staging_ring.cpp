#include "plugin/transfer/staging_ring.h"

#include <bit>
#include <mutex>

namespace ferry {
namespace {

std::size_t slot_size_for(std::size_t budget) {
  // A small budget is still cut into enough slots to overlap host and device.
  return std::bit_floor(std::clamp(budget / 4, 64 * kib, StagingRing::largest_slot));
}

} // namespace

StagingRing::StagingRing(Context &context, std::size_t budget)
    : context_(context), slot_size_(slot_size_for(budget)),
      most_slots_(std::clamp<std::size_t>(budget / slot_size_, 1, 4096)), in_flight_(most_slots_) {
  idle_.reserve(most_slots_);
}

StagingRing::~StagingRing() { in_flight_.drain(); }

// The work stream that made the copy reports any failure.
void StagingRing::Slot::finish(std::exception_ptr /*failure*/) noexcept {
  const std::lock_guard lock(ring.lock_);
  ring.idle_.push_back(this);
}

StagingRing::Slot *StagingRing::take_idle() {
  const std::lock_guard lock(lock_);
  if (idle_.empty())
    return nullptr;
  Slot *slot = idle_.back();
  idle_.pop_back();
  return slot;
}

StagingRing::Slot *StagingRing::pin_another() {
  std::unique_lock lock(lock_);
  if (promised_ >= most_slots_)
    return nullptr;
  ++promised_;
  lock.unlock();
  std::unique_ptr<Staging> memory;
  try {
    memory = context_.allocate_staging(slot_size_);
  } catch (...) {
    lock.lock();
    --promised_;
    throw;
  }
  lock.lock();
  if (memory)
    return &slots_.emplace_back(*this, std::move(memory));
  // The limit falls to the slots that exist. If there are none it stays, so that each copy tries again.
  if (--promised_ != 0)
    most_slots_ = promised_;
  return nullptr;
}

StagingRing::Loan StagingRing::try_take() {
  Slot *slot = take_idle();
  while (slot == nullptr && in_flight_.reap_one())
    slot = take_idle();
  return Loan(slot != nullptr ? slot : pin_another());
}

StagingRing::Loan StagingRing::take() {
  Loan slot;
  const auto has_none = [this] {
    const std::lock_guard lock(lock_);
    return promised_ == 0;
  };
  wait_until([&] { return (slot = try_take()) != nullptr || has_none(); });
  return slot;
}

void StagingRing::return_after(Loan slot, EventPool::Loan event) {
  in_flight_.defer(std::move(event), *slot.release());
}

bool StagingRing::is_mostly_free() {
  while (in_flight_.reap_one()) {
  }
  const std::lock_guard lock(lock_);
  return 2 * (promised_ - idle_.size()) < most_slots_;
}

std::size_t StagingRing::pinned_bytes() const {
  const std::lock_guard lock(lock_);
  return slots_.size() * slot_size_;
}

} // namespace ferry
