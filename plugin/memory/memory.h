#pragma once

#include "plugin/memory/registry.h"
#include "support/base/error.h"

#include <deque>
#include <mutex>

namespace ferry {

class OutOfMemory : public Error {
public:
  using Error::Error;
};

[[noreturn]] void refuse_range(Range allocation, Range range);

/// Throws an Error that says by how much `range` leaves `allocation`, if it does.
inline void require_inside(Range allocation, Range range) {
  if (!allocation.contains(range)) [[unlikely]]
    refuse_range(allocation, range);
}

/// A device range that is known to lie inside one live allocation. Copies take nothing else.
class DeviceRange {
public:
  /// `allocation` is one that the caller keeps alive. Throws unless it holds all of `range`.
  DeviceRange(Range allocation, Range range) : range_(range) { require_inside(allocation, range); }

  Address begin() const { return range_.begin; }
  std::size_t size() const { return range_.size; }
  Range range() const { return range_; }

private:
  Range range_;
};

/// All the memory that Ferry knows of on one device: it allocates, frees and validates. Thread-safe.
class Memory {
public:
  Memory(Context &context, int ordinal, Pool::Limits limits, Budget::Limits budget = Budget::Limits())
      : context_(context), ordinal_(ordinal), budget_(context, std::move(budget)),
        pool_(context, limits, MemoryKind::device, &budget_),
        managed_pool_(context, {.idle_bytes = limits.idle_bytes}, MemoryKind::managed, &budget_) {}

  /// For the program. `size` is not 0. Throws OutOfMemory.
  Address allocate(MemoryKind kind, std::size_t size);
  /// Like `allocate`, for managed memory from the pool. Returns 0 if the budget or the device has no room.
  Address allocate_migrating(std::size_t size);
  /// Throws, and changes nothing, unless `address` is a live result of `allocate`.
  void release(Address address);
  /// The two halves of `release`. `retire` ends the allocation and returns its block; memory that is not a
  /// pool's is freed at once, and the result is null. `recycle` lets the block be reused.
  Pool::Block *retire(Address address);
  void recycle(Pool::Block *block);

  /// For the runtime: several allocations in one block, so that one copy can fill them all. `parts` are
  /// non-empty, disjoint and ascending; they go in as offsets and come out as addresses. Each is released on
  /// its own. Returns the block's address. Throws OutOfMemory.
  Address allocate_pack(std::span<Range> parts, std::size_t spare_tail = 0);
  void release_parts(std::span<const Address> begins);

  /// Makes an image's variable or a shared buffer valid for copies, until `disown`.
  void adopt(Range range, Owner owner) {
    registry_.add({&range, 1}, {{}, nullptr, MemoryKind::device, owner});
  }
  void disown(Address begin, Owner owner) { registry_.remove(begin, owner); }

  /// Throws an Error that says what is wrong, unless `range`, which is not empty, is usable as device memory.
  /// `pointer` is what the program passed, and names the allocation; `range` lies at some offset from it.
  /// With `host_allowed`, ordinary host memory passes too, and the result is then empty.
  std::optional<DeviceRange> validate(Address pointer, Range range, bool host_allowed = false);
  /// Throws unless `range`, which is not empty, can be host memory.
  void validate_host(Address pointer, Range range);

  /// From now on, leaves a gap after each of the program's allocations and holds freed blocks back for a
  /// while. A kernel's overrun or late access then lands in no other allocation, where nothing could tell it
  /// from a good one.
  void add_red_zones() { has_red_zones_ = true; }

  std::optional<Allocation> find(Address address) const { return registry_.find(address); }
  Pool &pool() { return pool_; }
  /// For the heap of a program that requires unified shared memory.
  Pool &managed_pool() { return managed_pool_; }

private:
  bool is_pooled(Address address) const { return pool_.covers(address) || managed_pool_.covers(address); }
  Pool::Block *allocate_block(std::size_t size);
  void trim_quarantine(std::size_t keep);
  [[noreturn]] void refuse_release(Address address);

  Context &context_;
  const int ordinal_;
  Budget budget_;
  Pool pool_;
  Pool managed_pool_;
  Registry registry_;
  /// Allocations have a gap after them, and freed blocks are quarantined. Set before the device is used.
  bool has_red_zones_ = false;
  std::mutex quarantine_mutex_;
  /// Freed blocks, the oldest first, and their total size.
  std::deque<Pool::Block *> quarantine_; // guarded by quarantine_mutex_
  std::size_t quarantined_ = 0;          // guarded by quarantine_mutex_
};

/// Throws if `pointer` is null, or if `range`, at some offset from it, passes the end of the address space.
void validate_addressable(Address pointer, Range range);

} // namespace ferry
