#pragma once

#include "include/contract/ring_head.h"
#include "plugin/drivers/driver.h"

namespace ferry {

/// A ring that kernels write in place, in the host's memory.
class PinnedRing final : public MessageRing {
public:
  PinnedRing(Context &context, std::size_t capacity);
  ~PinnedRing() override { context_.release(MemoryKind::pinned, address_of(&head_)); }

  Address address() const override { return address_of(&head_); }
  std::vector<Words> take(bool device_has_failed) override;
  bool let_kernels_wait() override;
  bool is_half_full() override;
  bool has_overflowed() override;
  std::size_t recover_from_overflow() override;

private:
  std::uint64_t &word(std::uint64_t place) const {
    return reinterpret_cast<std::uint64_t *>(&head_ + 1)[place % capacity_];
  }

  Context &context_;
  const std::size_t capacity_;
  contract::RingHead &head_;
};

} // namespace ferry
