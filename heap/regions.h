// The table of large allocations, stacks and mappings. Its regions are disjoint. Thread-safe.
#pragma once

#include "heap/heap.h"

namespace ferry::heap {

/// The region replaces whatever the table has at its addresses.
void add_region(const Region &region);
std::optional<Region> find_region(Address address);
/// The regions that overlap the range.
std::vector<Region> list_regions(Range range);

/// Removes the allocation that starts there, if there is one.
std::optional<Region> take_allocation(Address begin);
/// Cuts the range out of the regions of one kind.
void cut_regions(Range range, Region::Kind kind);

} // namespace ferry::heap
