#pragma once

#include "plugin/memory/memory.h"
#include "plugin/transfer/staged_copy.h"

namespace ferry {

/// Any number of contiguous copies in one direction, to be moved together. Their device ranges are
/// disjoint. A batch keeps its storage when it is cleared, so that reusing it allocates nothing.
class Batch final : public StagedCopy {
public:
  /// Says which copies may become one device copy, if they are added in ascending device order.
  struct Joining {
    /// The block of device memory that the copy lies in. Only copies in one block are joined; 0 joins none.
    Address block;
    /// The device bytes between such copies may be read (on download) or overwritten (on upload), so
    /// a short gap is no obstacle. The host bytes between copies are never touched.
    bool across_gap;
  };

  /// A copy that the device can do straight from or to the program's memory.
  struct Direct {
    Address device;
    Address host;
    std::size_t size;
  };

  explicit Batch(Context &context) : context_(context) {}

  /// Below this size, packing a copy of pinned memory is quicker than giving it a device copy of its own.
  static constexpr std::size_t quickest_direct_size = 32 * kib;

  /// From now on, copies of `least_direct_size` bytes or more go directly where the driver can do that.
  void clear(std::size_t least_direct_size = quickest_direct_size);
  /// Whether adding a copy of this size calls the driver.
  bool asks_driver(std::size_t size) const { return size >= least_direct_size_; }
  /// Whether it is pinned or managed memory. This calls the driver.
  bool is_known_to_driver(Address host) const { return context_.describe(host).has_value(); }
  bool empty() const { return pieces_.empty() && direct_.empty(); }

  void add(DeviceRange device, Address host, Joining joining = {});
  /// Uploads the 8 bytes of `value`, which lie nowhere in the program's memory.
  void add_word(DeviceRange device, std::uint64_t value, Joining joining = {});

  /// The copies that are not part of the packed form.
  std::span<const Direct> direct() const { return direct_; }

  std::size_t size() const override { return runs_.empty() ? 0 : runs_.back().position + runs_.back().size; }
  std::size_t host_pieces() const override { return pieces_.size(); }
  void populate_host_side(Range window) const override;
  void move_host_side(Direction direction, Address stage, Range window, Stores stores) const override;
  void move_device_side(Direction direction, Address stage, Range window, Stream &stream) override;
  void move_device_side_unpinned(Direction direction, Address stage, Range window, Stream &stream) override;

private:
  /// Part of the packed form that is contiguous on the host.
  struct Piece {
    std::size_t position;
    std::size_t size;
    /// The host address, or the value of a word.
    Address host;
    bool word;
  };
  /// Part of the packed form that is contiguous on the device.
  struct Run {
    std::size_t position;
    std::size_t size;
    Address device;
  };

  /// Makes room in the packed form for `device`, and returns its position.
  std::size_t place(Range device, Joining joining);

  void list_runs(Direction direction, Address stage, Range window);

  Context &context_;
  std::size_t least_direct_size_ = quickest_direct_size;
  std::vector<Piece> pieces_;
  std::vector<Run> runs_;
  Joining last_joining_{};
  std::vector<Direct> direct_;
  std::vector<CopyRun> window_runs_;
};

} // namespace ferry
