#pragma once

#include "plugin/drivers/sim/interface.h"

namespace ferry::sim {

/// Every `Thread` that is passed to these services must be a `GpuThread`.
const Services &services();

} // namespace ferry::sim
