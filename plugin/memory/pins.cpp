#include "plugin/memory/pins.h"

#include "plugin/memory/memory.h"

namespace ferry {

void Pins::pin(Range range) {
  validate_addressable(range.begin, range);
  if (range.size == 0) fail("the size is 0");
  const std::lock_guard lock(mutex_);
  if (const auto found = by_end_.upper_bound(range.begin);
      found != by_end_.end() && found->second.range.overlaps(range)) {
    Pin &pin = found->second;
    if (!pin.range.contains(range))
      fail("{} bytes at {:#x} extend the {} bytes that are pinned at {:#x}", range.size, range.begin,
           pin.range.size, pin.range.begin);
    ++pin.requests;
    return;
  }
  const auto known = context_.describe(range.begin);
  const bool borrowed = known && known->kind == MemoryKind::pinned && known->range.contains(range);
  if (!borrowed && !context_.pin(range))
    fail("the driver cannot pin {} bytes at {:#x}", range.size, range.begin);
  by_end_.emplace(range.end(), Pin{range, 1, borrowed});
}

void Pins::unpin(Address address) {
  const std::lock_guard lock(mutex_);
  const auto found = by_end_.upper_bound(address);
  if (found == by_end_.end() || !found->second.range.contains(address)) fail("{:#x} is not pinned", address);
  Pin &pin = found->second;
  if (--pin.requests != 0) return;
  if (!pin.borrowed) context_.unpin(pin.range.begin);
  by_end_.erase(found);
}

bool Pins::covers(Address address) {
  const std::lock_guard lock(mutex_);
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.range.contains(address);
}

} // namespace ferry
