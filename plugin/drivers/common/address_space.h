#pragma once

#include "plugin/drivers/driver.h"
#include "support/base/range_map.h"

#include <mutex>

namespace ferry {

/// What all the devices of one driver have allocated or pinned. Thread-safe.
class AddressSpace {
public:
  /// False if part of the range is listed already.
  bool add(const MemoryInfo &memory) {
    const std::lock_guard lock(mutex_);
    return listed_.insert(memory.range, memory) != nullptr;
  }
  /// Returns the size of the range that began at `address`, or 0.
  std::size_t remove(Address address) {
    const std::lock_guard lock(mutex_);
    return listed_.erase(address);
  }
  std::optional<MemoryInfo> find(Address address) {
    const std::lock_guard lock(mutex_);
    const auto *found = listed_.find(address);
    return found != nullptr ? std::optional(found->value) : std::nullopt;
  }

private:
  std::mutex mutex_;
  RangeMap<MemoryInfo> listed_; // guarded by mutex_
};

} // namespace ferry
