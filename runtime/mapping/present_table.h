#pragma once

#include "runtime/mapping/entry.h"
#include "runtime/mapping/loose_pointers.h"
#include "support/base/no_copy.h"
#include "support/base/pooled_range_map.h"

namespace ferry {

/// The entries of one device, by host address.
///
/// The address space is dealt out to shards in stripes, and an entry is listed in every shard that its
/// extended range touches. Each shard's lock is one bit of a single word. A construct therefore takes all
/// the locks that it needs in one step, which makes its plan atomic, and threads whose data lie in
/// different shards never wait for each other.
class PresentTable {
public:
  PresentTable() = default;
  FERRY_NO_COPY(PresentTable);

  using Shards = std::uint64_t;

  /// Holds some of the shards.
  class Lock {
  public:
    FERRY_NO_COPY(Lock);

    Lock(PresentTable &table, Shards shards);
    ~Lock() { release(); }

    /// Also holds `shards` from now on. False if it had to let go of the others for a moment to get them,
    /// in which case everything that was read under the lock is stale.
    bool extend(Shards shards) { return (shards & ~held_) == 0 || take_more(shards); }

  private:
    bool try_take(Shards shards);
    bool take_more(Shards shards);
    void release();

    PresentTable &table_;
    Shards held_ = 0;
  };

  ~PresentTable();

  static Shards shard_of(Address address) { return Shards{1} << index_of(address); }
  /// `range` is not empty.
  static Shards shards_of(Range range);
  static Shards shards_of(const Entry &entry) { return shards_of(extended_range(entry.host, entry.base)); }

  /// The entry that holds `address`, or null. The caller holds the address's shard.
  Entry *find(Address address) const;
  /// Like `find`, but it also finds a neighbouring entry whose extended range holds the address.
  Entry *find_extended(Address address) const;
  /// The lowest entry that overlaps `range`. The caller holds all the range's shards.
  Entry *find_overlap(Range range) const;

  /// The caller holds all the entry's shards. `insert` adds a reference, which the caller of `erase` drops.
  void insert(Entry &entry);
  void erase(Entry &entry);

  /// Every entry, in address order. The caller holds all shards.
  std::vector<Entry *> entries() const;

  LoosePointers loose_pointers;
  /// Whether an attached pointer has ever lain outside its target, as that of `p[5:10]` does.
  std::atomic<bool> has_displaced_pointers{false};

  /// A prime, since threads' stacks and heaps lie at multiples of large powers of 2.
  static constexpr unsigned shard_count = 61;
  static constexpr Shards all_shards = (Shards{1} << shard_count) - 1;

private:
  static constexpr std::size_t stripe = 256 * kib;
  static unsigned index_of(Address address) { return address / stripe % shard_count; }

  struct alignas(64) Shard {
    std::pmr::unsynchronized_pool_resource node_memory;
    PooledRangeMap<Entry *> entries{&node_memory};
  };

  alignas(64) std::atomic<Shards> locked_{0};
  /// Each is guarded by its bit of locked_.
  std::array<Shard, shard_count> shards_;
};

} // namespace ferry
