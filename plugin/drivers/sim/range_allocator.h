#pragma once

#include "support/base/range.h"

#include <map>
#include <set>

namespace ferry::sim {

/// Hands out parts of a range of addresses, best fit first. It touches none of them, and is not thread-safe.
class RangeAllocator {
public:
  explicit RangeAllocator(Range whole) { give_back(whole); }

  /// 0 if no gap is large enough.
  Address take(std::size_t size);
  void give_back(Range range);

private:
  void unlist(Range gap);

  std::map<Address, std::size_t> by_begin_;
  std::set<std::pair<std::size_t, Address>> by_size_;
};

} // namespace ferry::sim
