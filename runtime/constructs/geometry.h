// Chooses a kernel's grid.
#pragma once

#include "runtime/images/kernel.h"
#include "runtime/mapping/launch_request.h"
#include "support/settings/settings.h"

namespace ferry {

Grid choose_grid(const Kernel &kernel, const LaunchRequest &request, Context &context,
                 const DeviceInfo &device, const Settings &settings);

} // namespace ferry
