#pragma once

#include "runtime/mapping/plan.h"
#include "runtime/mapping/present_table.h"

namespace ferry {

/// Finds the entry for each of a plan's items, and the ranges that have none. It never changes the table, so
/// it can start again whenever `Lock::extend` has had to release the lock.
class Matcher {
public:
  struct Rules {
    /// Missing ranges become fresh uses. Otherwise their items stay unmatched.
    bool create = false;
    /// Under unified shared memory only `close` items get a copy.
    bool unified = false;
    /// The construct is a target region, which itself lowers the counts that it raises.
    bool region = false;
    /// Treats an entry that is not `lasting` as retiring, since a region in flight may yet remove it.
    bool lasting_only = false;
  };

  Matcher(const PresentTable &table, Plan &plan) : table_(table), plan_(plan) {}

  /// The shards that matching is sure to need.
  PresentTable::Shards first_shards() const;

  /// Fills the plan's matches and uses; fresh uses that overlap are merged. On return the lock holds every
  /// entry that was found and every range to create. False if an entry is retiring. Throws on illegal items.
  bool match(PresentTable::Lock &lock, Rules rules);

  /// Matches the remaining items and pointers, once the entries that they may lie in have been created.
  void match_leftovers();

private:
  enum class Outcome : std::uint8_t { matched, stale, retiring };
  struct Miss {
    Address begin;
    std::uint32_t use;
  };

  Outcome match_items();
  Outcome match_holder(const MapItem &item, std::uint32_t &use);
  Outcome match_address(const MapItem &item, std::uint32_t &use);
  Outcome match_range(const MapItem &item, std::uint32_t &use);
  Outcome adopt(Entry &entry, std::uint32_t &use);
  Outcome miss(Range range, Address base, const char *name, std::uint32_t &use);
  Outcome lock_and_check(const Entry &entry);
  Outcome match_part(const MapItem &item, Entry &entry, std::uint32_t &use);
  Outcome match_implicit_part(const MapItem &item, Entry &entry, std::uint32_t &use);
  /// Null if no other entry overlaps the range. The lock holds all the range's shards.
  const Entry *find_other_part(Range range, const Entry &entry) const;
  bool matches_recent(Range range, std::uint32_t &use) const;
  std::uint32_t use_of(Entry &entry);
  std::uint32_t add_fresh_use(Range range, Address base, const char *name);
  void merge_misses();

  const PresentTable &table_;
  Plan &plan_;
  PresentTable::Lock *lock_ = nullptr;
  Rules rules_;
  std::vector<Miss> misses_;
  /// A mapper names the same two entries again and again: the array, and the element's pointee.
  std::uint32_t last_holder_ = Plan::none;
  std::uint32_t last_object_ = Plan::none;
  std::uint32_t last_firstprivate_ = Plan::none;
};

} // namespace ferry
