#pragma once

#include "support/base/range.h"

namespace ferry::abi {

/// Whether the values that the descriptor at this place describes have an allocatable component, at any
/// depth, that is not allocated.
bool has_unallocated_component(Address descriptor);
/// The same for a pointer component that is not null. It may be undefined.
bool has_associated_component(Address descriptor);

} // namespace ferry::abi
