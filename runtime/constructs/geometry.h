// Chooses a kernel's grid.
#pragma once

#include "runtime/images/kernel.h"
#include "runtime/mapping/launch_request.h"
#include "support/settings/settings.h"

namespace ferry {

Grid choose_grid(const Kernel &kernel, const LaunchRequest &given, Context &context, const DeviceInfo &device,
                 const Settings &settings);

struct LaneGrid {
  Grid grid;
  std::uint32_t lanes;
};

/// For a kernel with lanes, which share this many iterations in each team. In a flat nest, that count is
/// given only for a version that needs a lane for each.
LaneGrid choose_lane_grid(const Kernel &kernel, const LaunchRequest &request,
                          std::optional<std::uint64_t> iterations, Context &context,
                          const DeviceInfo &device);

} // namespace ferry
