// OMP_AVAILABLE_DEVICES, of OpenMP 6.0.
#pragma once

#include "plugin/drivers/driver.h"

namespace ferry {

/// The places in `devices` of those that the text lists, each once and in its order. Throws if it cannot be
/// read.
std::vector<int> choose_available_devices(std::string_view text, std::span<const DeviceInfo *const> devices);

} // namespace ferry
