#pragma once

#include "plugin/drivers/common/strided.h"
#include "plugin/transfer/staged_copy.h"

namespace ferry {

/// A strided copy between host and device. Its packed form is the dense order, so the device packs or unpacks
/// it and only the named bytes cross the bus.
class StagedSection final : public StagedCopy {
public:
  explicit StagedSection(const StridedCopy &copy) : copy_(copy), size_(dense_size(copy)) {}

  std::size_t size() const override { return size_; }
  std::size_t host_pieces() const override { return size_ == 0 ? 0 : size_ / copy_.row_bytes; }

  void move_host_side(Direction direction, Address stage, Range window, Stores /*stores*/) const override {
    copy_strided_on_host(half(direction == Direction::to_device, stage, window), window);
  }
  void move_device_side(Direction direction, Address stage, Range window, Stream &stream) override {
    stream.copy_strided_staged(direction, copy_, window, stage);
  }
  void move_device_side_unpinned(Direction direction, Address stage, Range window, Stream &stream) override {
    for_each_row(half(direction == Direction::to_host, stage, window), window,
                 [&](Address to, Address from, std::size_t size) { stream.copy({to, from, size}); });
  }

private:
  /// The half of the copy that goes into the stage, or the half that comes out of it.
  StridedCopy half(bool into_stage, Address stage, Range window) const {
    const Address start = stage - window.begin;
    return into_stage ? with_dense_destination(copy_, start) : with_dense_source(copy_, start);
  }

  const StridedCopy &copy_;
  std::size_t size_;
};

} // namespace ferry
