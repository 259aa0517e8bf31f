#pragma once

#include "runtime/observers/observer.h"

namespace ferry {

/// Shows operations as NVTX ranges. Null unless a tool such as Nsight is attached.
std::unique_ptr<Observer> make_nvtx_ranges();

} // namespace ferry
