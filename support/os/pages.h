// The host's pages of memory.
#pragma once

#include "support/base/range.h"

#include <sys/mman.h>
#include <unistd.h>

namespace ferry {

inline std::size_t page_size() { return static_cast<std::size_t>(getpagesize()); }

inline std::size_t physical_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_size();
}

inline Range whole_pages_around(Range range) {
  return Range::between(range.begin - range.begin % page_size(), round_up(range.end(), page_size()));
}
inline Range whole_pages_within(Range range) {
  return Range::between(round_up(range.begin, page_size()), range.end() - range.end() % page_size());
}

/// Whether host memory exists for the whole range. A program may free an array that is still mapped to a
/// device, and an `alloc` map may name memory that never existed.
inline bool is_readable(Range range) {
  const Range pages = whole_pages_around(range);
  return msync(pointer_to(pages.begin), pages.size, MS_ASYNC) == 0;
}

/// Gives memory to the range's pages, unless the middle one has it. One call costs less than a fault for each
/// page. Where Linux refuses, the pages are left to their faults.
inline void populate_if_fresh(Range range) {
  constexpr int populate_write = 23; // MADV_POPULATE_WRITE, which older C libraries lack
  const Range pages = whole_pages_within(range);
  const Address middle = pages.begin + pages.size / page_size() / 2 * page_size();
  unsigned char residence = 0;
  if (pages.size != 0 && mincore(pointer_to(middle), page_size(), &residence) == 0 && (residence & 1U) == 0)
    madvise(pointer_to(pages.begin), pages.size, populate_write);
}

} // namespace ferry
