#pragma once

#include "support/base/range.h"

namespace ferry {

/// Copies between disjoint host ranges, with stores that pass the caches by.
void stream_copy(Address to, Address from, std::size_t size);

} // namespace ferry
