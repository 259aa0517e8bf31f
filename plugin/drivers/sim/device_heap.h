#pragma once

#include "plugin/drivers/sim/device_memory.h"
#include "support/base/no_copy.h"
#include "support/base/range_map.h"

namespace ferry::sim {

/// The heap behind `malloc` in GPU code. It gets its memory at the first call. Thread-safe.
class DeviceHeap {
public:
  DeviceHeap(DeviceMemory &memory, int ordinal) : memory_(memory), ordinal_(ordinal) {}
  FERRY_NO_COPY(DeviceHeap);
  ~DeviceHeap() { memory_.release(whole_.begin); }

  /// 0 if the heap is full.
  Address allocate(std::size_t size);
  /// False if no live block starts there.
  bool release(Address address);

  /// The live block that holds the address or is nearest to it, or an empty range if there is none. Nothing
  /// if the address is not in the heap.
  std::optional<Range> nearest_block(Address address);

private:
  DeviceMemory &memory_;
  const int ordinal_;
  /// Guards everything below.
  SpinLock lock_;
  Range whole_;
  std::optional<RangeAllocator> gaps_;
  /// The size that was asked for, by live block. A block of size 0 is listed with a range of one byte.
  RangeMap<std::size_t> live_;
};

} // namespace ferry::sim
