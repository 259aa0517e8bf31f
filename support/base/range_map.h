#pragma once

#include "support/base/range.h"

#include <set>
#include <variant>

namespace ferry {

template <class Value> struct RangeItem {
  Range range;
  /// The value has no part in the order of the items, so it may change while its item is in the map.
  mutable Value value;

  /// Orders items by their ends, and compares those with addresses.
  struct ByEnd {
    using is_transparent = void;

    static Address end_of(const RangeItem &item) { return item.range.end(); }
    static Address end_of(Address address) { return address; }
    bool operator()(const auto &a, const auto &b) const { return end_of(a) < end_of(b); }
  };
};

/// Values for disjoint, non-empty ranges of addresses, in ascending order. In the default tree, an item stays
/// where it is until it is erased.
template <class Value = std::monostate,
          class Tree = std::set<RangeItem<Value>, typename RangeItem<Value>::ByEnd>>
class RangeMap {
public:
  using Item = RangeItem<Value>;
  using Iterator = Tree::const_iterator;

  RangeMap() = default;
  explicit RangeMap(const Tree::allocator_type &allocator) : items_(allocator) {}

  /// Null, with nothing changed, if a part of the range has an item.
  const Item *insert(Range range, Value value = {}) {
    const auto next = at_or_above(range.begin);
    if (next != end() && next->range.overlaps(range))
      return nullptr;
    return &*insert_unused(next, range, std::move(value));
  }
  /// For a range of which no part has an item. It is quickest if `next` is the item that will follow it.
  Iterator insert_unused(Iterator next, Range range, Value value) {
    return items_.insert(next, Item{range, std::move(value)});
  }

  /// The item that holds the address, or else the lowest one above it.
  Iterator at_or_above(Address address) const { return items_.upper_bound(address); }
  /// The item with the lowest addresses that has any of the range's, or null.
  const Item *first_overlap(Range range) const {
    const auto next = at_or_above(range.begin);
    return range.size != 0 && next != end() && next->range.overlaps(range) ? &*next : nullptr;
  }
  const Item *find(Address address) const {
    const auto next = at_or_above(address);
    return next != end() && next->range.begin <= address ? &*next : nullptr;
  }
  /// `end()` if no item starts there.
  Iterator starting_at(Address begin) const {
    const auto next = at_or_above(begin);
    return next != end() && next->range.begin == begin ? next : end();
  }

  /// Erases the item that starts there. Returns its size, or 0 if there is none.
  std::size_t erase(Address begin) {
    const auto found = starting_at(begin);
    if (found == end())
      return 0;
    const std::size_t size = found->range.size;
    items_.erase(found);
    return size;
  }
  /// These return the item that follows.
  Iterator erase(Iterator at) { return items_.erase(at); }
  Iterator erase(Iterator first, Iterator last) { return items_.erase(first, last); }

  Iterator begin() const { return items_.begin(); }
  Iterator end() const { return items_.end(); }

private:
  Tree items_;
};

} // namespace ferry
