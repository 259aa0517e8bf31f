#include "plugin/memory/pins.h"

#include "plugin/memory/memory.h"

namespace ferry {

void Pins::pin(Range range) {
  validate_addressable(range.begin, range);
  if (range.size == 0)
    fail("the size is 0");
  const std::lock_guard lock(mutex_);
  if (auto *found = pins_.first_overlap(range)) {
    if (!found->range.contains(range))
      fail("{} bytes at {:#x} extend the {} bytes that are pinned at {:#x}", range.size, range.begin,
           found->range.size, found->range.begin);
    ++found->value.requests;
    return;
  }
  const auto known = context_.describe(range.begin);
  const bool borrowed = known && known->kind != MemoryKind::device && known->range.contains(range);
  if (!borrowed && !context_.pin(range, /*is_writable=*/true))
    fail("the driver cannot pin {} bytes at {:#x}", range.size, range.begin);
  pins_.insert(range, {1, borrowed});
}

void Pins::unpin(Address address) {
  const std::lock_guard lock(mutex_);
  auto *found = pins_.find(address);
  if (found == nullptr)
    fail("{:#x} is not pinned", address);
  if (--found->value.requests != 0)
    return;
  if (!found->value.borrowed)
    context_.unpin(found->range.begin);
  pins_.erase(found->range.begin);
}

bool Pins::covers(Address address) {
  const std::lock_guard lock(mutex_);
  return pins_.find(address) != nullptr;
}

} // namespace ferry
