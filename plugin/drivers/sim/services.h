#pragma once

#include "plugin/drivers/sim/interface.h"

namespace ferry::sim {

/// For threads that are a `GpuThread`.
const Services &services();

} // namespace ferry::sim
