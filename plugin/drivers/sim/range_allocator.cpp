#include "plugin/drivers/sim/range_allocator.h"

namespace ferry::sim {

Address RangeAllocator::take(std::size_t size) {
  const auto best = by_size_.lower_bound({size, 0});
  if (best == by_size_.end())
    return 0;
  const Range gap{best->second, best->first};
  unlist(gap);
  if (gap.size > size)
    give_back({gap.begin + size, gap.size - size});
  return gap.begin;
}

void RangeAllocator::give_back(Range range) {
  const auto absorb = [&](Range gap) {
    unlist(gap);
    range = range.hull(gap);
  };
  if (const auto after = by_begin_.find(range.end()); after != by_begin_.end())
    absorb({after->first, after->second});
  if (auto before = by_begin_.lower_bound(range.begin); before != by_begin_.begin())
    if (--before; before->first + before->second == range.begin)
      absorb({before->first, before->second});
  by_begin_.emplace(range.begin, range.size);
  by_size_.emplace(range.size, range.begin);
}

void RangeAllocator::unlist(Range gap) {
  by_begin_.erase(gap.begin);
  by_size_.erase({gap.size, gap.begin});
}

} // namespace ferry::sim
