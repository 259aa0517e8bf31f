// The table of large allocations, stacks and mappings. Its areas are disjoint. Thread-safe.
#pragma once

#include "runtime/unified/heap/heap.h"

namespace ferry::heap {

/// The area replaces whatever the table has at its addresses.
void add_area(Area area);
std::optional<Area> find_area(Address address);
/// The areas that overlap the range.
std::vector<Area> list_areas(Range range);
/// Those that have begun after that generation.
std::vector<Range> list_host_allocations(std::uint64_t known_generation);
bool is_managed(const void *address);

/// Notes that the program has changed the protection of managed pages.
void note_protection(Range pages, int protection);

/// Removes the allocation that starts there, if there is one, and makes its managed pages writable again.
std::optional<Area> take_allocation(Address begin);
/// Cuts the range out of the areas of one kind.
void cut_areas(Range range, Area::Kind kind);

} // namespace ferry::heap
