#pragma once

#include "plugin/memory/pool.h"

#include <absl/container/btree_map.h>

namespace ferry {

/// Who may free an allocation.
enum class Owner : std::uint8_t { program, runtime, image, shared };

struct Allocation {
  /// With the size that was asked for, not the size of the block.
  Range range;
  /// Shared by all the allocations of a pack; null for memory that is not the pool's.
  Pool::Block *block = nullptr;
  MemoryKind kind = MemoryKind::device;
  Owner owner = Owner::program;
};

/// The live allocations of one device, by address. Thread-safe.
class Registry {
public:
  /// Lists each range as an allocation like `model`. Ascending order is quickest.
  void add(std::span<const Range> ranges, const Allocation &model);

  /// The allocation that holds `address`.
  std::optional<Allocation> find(Address address) const;

  /// Removes and returns the allocation that starts at `begin`, if there is one and `owner` has it.
  std::optional<Allocation> remove(Address begin, Owner owner);

  /// Removes allocations of the pool from the front of `begins`, until a block has lost its last one, or
  /// a hole has opened that is worth cutting out as a block. Returns that block, or null once `begins` is
  /// empty. Ascending order is quickest.
  Pool::Block *remove_until_block_is_free(std::span<const Address> &begins, Pool &pool);

  /// Copies may pass over a shorter gap between two allocations of one pack, so that stays part of it.
  static constexpr std::size_t least_hole = 2 * kib;

  std::size_t size() const;

private:
  using Map = absl::btree_map<Address, Allocation, std::less<>,
                              std::pmr::polymorphic_allocator<std::pair<const Address, Allocation>>>;

  Pool::Block *cut_hole(Pool::Block *block, Map::iterator next, Pool &pool);

  /// Guards everything below, and `users` of the listed blocks. Taken before the pool's lock.
  mutable SpinLock lock_;
  std::pmr::unsynchronized_pool_resource node_memory_;
  Map by_begin_{&node_memory_};
};

} // namespace ferry
