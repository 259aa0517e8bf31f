#pragma once

#include "support/range.h"

namespace ferry::abi {

/// Whether the library that holds `constant` was built by clang 23 or later, as its images tell. Data
/// constructs carry no version of their own.
bool is_from_clang_23(Address constant);

} // namespace ferry::abi
