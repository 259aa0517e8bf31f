#pragma once

#include "plugin/device.h"
#include "plugin/sharing/shared_name.h"
#include "support/base/no_copy.h"

namespace ferry {

/// Device memory that other processes can hold too. While it lives, copies are validated against it.
class SharedBuffer {
public:
  FERRY_NO_COPY(SharedBuffer);

  /// Null if the name exists.
  static std::unique_ptr<SharedBuffer> create(Device &device, std::optional<std::string_view> name,
                                              std::size_t size);
  /// Null if the name does not exist by the deadline. A `size` of 0 accepts a buffer of any size.
  static std::unique_ptr<SharedBuffer> open(Device &device, std::string_view name, std::size_t size,
                                            Clock::time_point deadline);
  static std::unique_ptr<SharedBuffer> import(Device &device, int descriptor, std::size_t size);
  ~SharedBuffer();

  Range range() const { return range_; }
  const SharedMemory &memory() const { return *memory_; }

  void publish();
  void await_publication(Clock::time_point deadline) const;

private:
  SharedBuffer(Device &device, std::unique_ptr<SharedMemory> memory, std::size_t size);

  SharedName &name() const;

  Device &device_;
  const std::unique_ptr<SharedMemory> memory_;
  const Range range_;
  std::unique_ptr<SharedName> name_;
};

} // namespace ferry
