#pragma once

#include "plugin/drivers/driver.h"
#include "plugin/transfer/host_copy.h"

namespace ferry {

/// Bytes that travel through pinned memory. However they are scattered on the host and on the device, in
/// between they form one dense *packed form*, any window of which can be moved on its own.
///
/// `stage` is where the window's first byte lies in pinned memory.
class StagedCopy {
public:
  /// The size of the packed form.
  virtual std::size_t size() const = 0;
  /// How many separate host ranges there are. Each costs about as much as a cache miss.
  virtual std::size_t host_pieces() const = 0;

  /// Before a large download, gives memory to the fresh host pages that it will fill. This is only a hint.
  virtual void populate_host_side(Range /*window*/) const {}
  /// Host to stage, or stage to host. Several threads may do this at once for disjoint windows.
  virtual void move_host_side(Direction direction, Address stage, Range window, Stores stores) const = 0;
  /// Enqueues stage to device, or device to stage.
  virtual void move_device_side(Direction direction, Address stage, Range window, Stream &stream) = 0;
  /// The same for a stage in ordinary memory, with a copy for each contiguous part.
  virtual void move_device_side_unpinned(Direction direction, Address stage, Range window,
                                         Stream &stream) = 0;

protected:
  ~StagedCopy() = default;
};

} // namespace ferry
