#pragma once

#include "support/base/range_map.h"

#include <absl/container/btree_set.h>

#include <memory_resource>

namespace ferry {

/// The map for the launch path: a B-tree whose nodes come from a pool, so that a warm launch allocates
/// nothing. Every change may move its items.
template <class Value>
using PooledRangeMap = RangeMap<Value, absl::btree_set<RangeItem<Value>, typename RangeItem<Value>::ByEnd,
                                                       std::pmr::polymorphic_allocator<RangeItem<Value>>>>;

} // namespace ferry
