#pragma once

#include "plugin/device.h"
#include "runtime/mapping/plan.h"
#include "support/settings/settings.h"

namespace ferry {

/// Gives entries their device memory, and takes it back.
///
/// A construct's small entries share blocks, ordered so that all their uploads are one contiguous range and
/// all their downloads another.
class Placement {
public:
  /// Under FERRY_CHECK each entry has a block of its own, with this much to spare on either side.
  static constexpr std::size_t guard_size = Pool::alignment;

  explicit Placement(Device &device) : device_(device), guard_(settings().check ? guard_size : 0) {}

  /// Gives the plan's fresh entries their memory. If it throws OutOfMemory, none of them has any.
  void allocate(const Plan &plan);
  void release(std::span<Entry *const> entries);

private:
  void allocate_all(const Plan &plan);
  void add_to_pack(const Use &use);
  void allocate_pack();
  void pin_host(Entry &entry);

  Device &device_;
  const std::size_t guard_;
  // The entries that will share the next block, and their ranges within it.
  std::vector<Range> parts_;
  std::vector<Entry *> members_;
  std::vector<Address> released_;
};

} // namespace ferry
