#pragma once

#include "plugin/memory/budget.h"
#include "support/base/no_copy.h"
#include "support/base/range_map.h"
#include "support/sync/waiting.h"

#include <absl/container/btree_set.h>

#include <list>
#include <memory_resource>

namespace ferry {

/// Caches device or managed memory, so that a warm construct never reaches the driver's allocator.
///
/// Small blocks are cut from shared slabs, best fit first, and merge with their neighbours when freed. A
/// large block has a slab to itself, so that a long-lived small block cannot keep a large slab allocated.
///
/// Blocks come back only after the work that used them has finished, so any stream may take any block.
class Pool {
public:
  static constexpr std::size_t alignment = 256;
  static constexpr std::size_t largest_shared_block = mib;

  struct Limits {
    /// Wholly idle slabs beyond this many bytes go back to the driver, longest idle first.
    std::size_t idle_bytes = 0;
    /// Larger requests bypass the cache.
    std::size_t largest_cached_block = SIZE_MAX;
    /// When the driver has less than this left after the pool has grown, the pool gives up its cache.
    std::size_t low_memory = 0;
  };

  struct Usage {
    std::size_t reserved = 0; ///< taken from the driver
    std::size_t in_use = 0;
    std::size_t idle = 0; ///< in slabs that hold no live block
  };

  struct Slab;
  struct Block {
    Range range;
    /// The number of live allocations in the block. The registry keeps it, under the registry's lock.
    std::size_t users = 0;
    /// Its slab has come straight from the driver, and is so large that its pages are new, and zero.
    bool is_untouched = false;

    Slab *slab = nullptr;
    // The next three are guarded by the pool's lock_.
    Block *before = nullptr;
    Block *after = nullptr; ///< neighbours in the slab
    bool free = false;
  };
  struct Slab {
    enum class Use : std::uint8_t { shared, single, uncached };
    Range range;
    Use use = Use::shared;
    Pool *pool = nullptr;
    Block *first = nullptr;
    std::list<Slab>::iterator position{};
  };

  Pool(Context &context, Limits limits, MemoryKind kind = MemoryKind::device, Budget *budget = nullptr)
      : context_(context), limits_(limits), kind_(kind), budget_(budget) {}
  FERRY_NO_COPY(Pool);
  ~Pool();

  /// Null if the device is full even without the cache. `size` is not 0.
  Block *allocate(std::size_t size);
  void release(Block *block);

  static bool can_split(const Block &block) { return block.slab->use == Slab::Use::shared; }
  /// Cuts a live block in two at an aligned address inside it, and returns the second part.
  Block *split(Block *block, Address at);

  /// Gives idle slabs back to the driver until at most `keep` bytes of them remain.
  void trim(std::size_t keep = 0);

  /// Whether the address lies in one of the pool's slabs.
  bool covers(Address address) const;
  Usage usage() const;

private:
  /// Free blocks by size, then address.
  struct Gap {
    std::size_t size;
    Address begin;
    Block *block;
    bool operator<(const Gap &other) const {
      return size != other.size ? size < other.size : begin < other.begin;
    }
  };
  using Gaps = absl::btree_set<Gap, std::less<>, std::pmr::polymorphic_allocator<Gap>>;

  Gaps &gaps_of(Slab::Use use) { return use == Slab::Use::shared ? shared_gaps_ : single_gaps_; }
  Block *reuse(std::size_t size, Slab::Use use);
  Block *grow(std::size_t size, Slab::Use use);
  Block *claim(Block *block, std::size_t size);
  Block *cut(Block *block, std::size_t size);
  void list_gap(Block *block);
  void unlist_gap(Block *block);
  void absorb_next(Block *block);
  Range forget(Slab &slab);
  Address take_slab(std::size_t size);
  void return_slab(Range slab);

  Context &context_;
  const Limits limits_;
  const MemoryKind kind_;
  Budget *const budget_;

  /// Guards everything below. Never held across a driver call.
  mutable SpinLock lock_;
  std::pmr::unsynchronized_pool_resource node_memory_;
  std::pmr::polymorphic_allocator<> nodes_{&node_memory_};
  Gaps shared_gaps_{nodes_};
  Gaps single_gaps_{nodes_};
  std::list<Slab> busy_slabs_;
  std::list<Slab> idle_slabs_; ///< longest idle first
  RangeMap<> slab_ranges_;
  Usage usage_;
};

} // namespace ferry
