#pragma once

#include "plugin/device.h"
#include "plugin/sharing/shared_name.h"
#include "support/base/no_copy.h"

#include <functional>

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

  Range range() const { return view_->range; }
  const SharedMemory &memory() const { return *view_->memory; }

  void publish();
  void await_publication(Clock::time_point deadline) const;

private:
  /// The memory at one address. A GPU caches by address, so a kernel would miss what it has written through
  /// another view. All of a process's handles to a named buffer therefore share one.
  struct View {
    FERRY_NO_COPY(View);
    View(Device &owner, std::unique_ptr<SharedMemory> mapped, std::size_t size);
    ~View();

    Device &device;
    const std::unique_ptr<SharedMemory> memory;
    const Range range;
  };

  explicit SharedBuffer(std::shared_ptr<View> view) : view_(std::move(view)) {}

  /// The view that the name has on the device. If it has none, `make` gives it one.
  static std::shared_ptr<View> find_view(Device &device, std::string_view name,
                                         const std::function<std::shared_ptr<View>()> &make);

  SharedName &name() const;

  const std::shared_ptr<View> view_;
  std::unique_ptr<SharedName> name_;
};

} // namespace ferry
