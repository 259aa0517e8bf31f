#include "plugin/drivers/sim/device_heap.h"

#include "support/settings/settings.h"

namespace ferry::sim {
namespace {

/// CUDA promises this alignment. Blocks here never have more, so that a program cannot come to rely on more.
/// The padding before a block also keeps a small overrun of the previous block out of it.
constexpr std::size_t block_alignment = 16;

std::size_t footprint(std::size_t size) { return round_up(block_alignment + size, 2 * block_alignment); }

} // namespace

Address DeviceHeap::allocate(std::size_t size) {
  const std::lock_guard lock(lock_);
  if (!gaps_) {
    const std::size_t wanted = settings().heap_size.value_or(default_heap_size);
    const Address begin = memory_.allocate(ordinal_, wanted);
    if (begin == 0)
      return 0;
    gaps_.emplace(whole_ = {begin, wanted});
  }
  const Address begin = size < whole_.size ? gaps_->take(footprint(size)) : 0;
  if (begin == 0)
    return 0;
  live_.insert({begin + block_alignment, std::max<std::size_t>(size, 1)}, size);
  return begin + block_alignment;
}

bool DeviceHeap::release(Address address) {
  const std::lock_guard lock(lock_);
  const auto block = live_.starting_at(address);
  if (block == live_.end())
    return false;
  gaps_->give_back({address - block_alignment, footprint(block->value)});
  live_.erase(block);
  return true;
}

std::optional<Range> DeviceHeap::nearest_block(Address address) {
  const std::lock_guard lock(lock_);
  if (!whole_.contains(address))
    return std::nullopt;
  const auto block_at = [](auto item) { return Range{item->range.begin, item->value}; };
  const auto next = live_.at_or_above(address);
  const Range above = next != live_.end() ? block_at(next) : Range{};
  const Range below = next != live_.begin() ? block_at(std::prev(next)) : Range{};
  return below.distance_to(address) <= above.distance_to(address) ? below : above;
}

} // namespace ferry::sim
