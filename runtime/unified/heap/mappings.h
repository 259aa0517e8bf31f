#pragma once

#include "support/base/range.h"

namespace ferry::heap {

/// Zeroed pages that are in no area; 0 if there is no memory.
Address map_pages(std::size_t size);
/// The same without a promise of memory. It may be called before any constructor has run.
Address reserve_pages(std::size_t size);
/// The range may be empty.
void unmap_pages(Range range);

} // namespace ferry::heap
