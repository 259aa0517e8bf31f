#pragma once

#include "plugin/drivers/common/host_context.h"
#include "plugin/drivers/sim/interface.h"
#include "plugin/drivers/sim/range_allocator.h"
#include "support/base/no_copy.h"

namespace ferry::sim {

/// The memory of all simulated devices, laid out as interface.h says. Thread-safe.
class DeviceMemory {
public:
  /// Throws if the process cannot reserve the device's range of addresses.
  explicit DeviceMemory(AddressSpace &space);
  FERRY_NO_COPY(DeviceMemory);
  ~DeviceMemory();

  /// The memory is zeroed, or maps `file` if that is not -1. Returns 0 if there is no room.
  Address allocate(int ordinal, std::size_t size, int file = -1);
  void release(Address address) noexcept;

  std::size_t capacity() const { return capacity_; }
  std::size_t unallocated() const { return capacity_ - allocated_.load(); }

  Range addresses() const { return addresses_; }
  const u8 *page_table() const { return is_absent_.data(); }
  bool is_allocated(Address address) const {
    return addresses_.contains(address) && is_absent_[(address - addresses_.begin) / device_page] == 0;
  }
  /// Where the host finds the byte at a device address. Any other address stays as it is.
  Address host_address(Address address) const {
    return addresses_.contains(address) ? address + device_span : address;
  }

private:
  bool give_memory(Range pages, std::size_t size, int file) const;
  void mark(Range pages, bool is_absent);

  AddressSpace &space_;
  /// In a process that has an MPI library, the memory is at its device address too. That makes any such
  /// library GPU-aware, also where another rank or the kernel copies for it.
  const bool is_open_to_host_;
  const std::size_t capacity_;
  const Range reservation_;
  const Range addresses_;
  std::mutex mutex_;
  RangeAllocator pages_; // guarded by mutex_
  /// These two are written under mutex_. Kernels read the page table without the lock, which is safe since a
  /// correct kernel uses only pages that stay allocated while it runs.
  std::vector<u8> is_absent_;
  std::atomic<std::size_t> allocated_{0};
};

} // namespace ferry::sim
