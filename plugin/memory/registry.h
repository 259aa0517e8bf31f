#pragma once

#include "plugin/memory/pool.h"
#include "support/base/pooled_range_map.h"

namespace ferry {

/// Who may free an allocation.
enum class Owner : std::uint8_t { program, runtime, image, shared };

struct Allocation {
  /// The range has the size that was asked for, not the size of the block.
  Range range;
  /// Shared by all the allocations of a pack; null for memory that is not the pool's.
  Pool::Block *block = nullptr;
  MemoryKind kind = MemoryKind::device;
  Owner owner = Owner::program;
};

/// The live allocations of one device, by address. Thread-safe.
class Registry {
public:
  /// Lists each range as an allocation like `model`. No range may be empty or listed already. Ranges in
  /// ascending order are the quickest to add.
  void add(std::span<const Range> ranges, const Allocation &model);

  /// The allocation that holds `address`.
  std::optional<Allocation> find(Address address) const;

  /// Removes and returns the allocation that starts at `begin`, if there is one and `owner` has it.
  std::optional<Allocation> remove(Address begin, Owner owner);

  /// Removes allocations of the pool from the front of `begins`, until a block has lost its last one, or
  /// a hole has opened that is worth cutting out as a block. Returns that block, or null once `begins` is
  /// empty. Ascending order is quickest.
  Pool::Block *remove_until_block_is_free(std::span<const Address> &begins, Pool &pool);

  /// A shorter gap between two allocations of a pack stays in their block, as a joined copy may cross it.
  static constexpr std::size_t least_hole = 2 * kib;

private:
  /// An allocation without its range.
  struct Source {
    Pool::Block *block;
    MemoryKind kind;
    Owner owner;
  };
  using Map = PooledRangeMap<Source>;

  static Allocation allocation_of(const Map::Item &item) {
    return {item.range, item.value.block, item.value.kind, item.value.owner};
  }
  Pool::Block *cut_hole(Pool::Block *block, Map::Iterator next, Pool &pool);

  /// Guards everything below, and `users` of the listed blocks. Taken before the pool's lock.
  mutable SpinLock lock_;
  std::pmr::unsynchronized_pool_resource node_memory_;
  Map allocations_{&node_memory_};
};

} // namespace ferry
