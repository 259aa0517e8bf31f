// What keeps a library off a device.
#pragma once

#include "runtime/images/program.h"

namespace ferry {

/// Why the simulator cannot run a library of that name.
std::string lack_of_ptx(const std::string &library);

/// Why the device cannot meet the requirements; empty if it can.
std::string unmet_requirement(const DeviceInfo &device, Requirements requirements);

} // namespace ferry
