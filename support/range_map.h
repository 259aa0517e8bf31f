#pragma once

#include "support/range.h"

#include <map>
#include <ranges>
#include <variant>

namespace ferry {

/// Values for disjoint, non-empty ranges of addresses. An item stays where it is until it is erased.
template <class Value = std::monostate> class RangeMap {
public:
  struct Item {
    const Range range;
    Value value;
  };

  /// Null, with nothing changed, if a part of the range has an item.
  Item *insert(Range range, Value value = {}) {
    const auto next = by_end_.upper_bound(range.begin);
    if (next != by_end_.end() && next->second.range.overlaps(range)) return nullptr;
    return &by_end_.emplace_hint(next, range.end(), Item{range, std::move(value)})->second;
  }

  /// The item with the lowest addresses that has any of the range's, or null.
  Item *first_overlap(Range range) {
    const auto next = by_end_.upper_bound(range.begin);
    return range.size != 0 && next != by_end_.end() && next->second.range.overlaps(range) ? &next->second
                                                                                          : nullptr;
  }
  Item *find(Address address) { return first_overlap({address, 1}); }

  /// Erases the item that starts there. Returns its size, or 0 if there is none.
  std::size_t erase(Address begin) {
    const auto found = by_end_.upper_bound(begin);
    if (found == by_end_.end() || found->second.range.begin != begin) return 0;
    return by_end_.extract(found).mapped().range.size;
  }

  auto begin() { return std::views::values(by_end_).begin(); }
  auto end() { return std::views::values(by_end_).end(); }

private:
  std::map<Address, Item> by_end_;
};

} // namespace ferry
