// Chooses a kernel's grid.
#pragma once

#include "runtime/launch/kernel.h"
#include "support/settings.h"

namespace ferry {

/// What the construct says; 0 wherever it says nothing.
struct LaunchRequest {
  std::array<std::uint32_t, 3> teams{}, threads{};
  std::uint64_t trip_count = 0;
  std::uint32_t shared_bytes = 0;
};

Grid choose_grid(const Kernel &kernel, const LaunchRequest &request, Context &context,
                 const DeviceInfo &device, const Settings &settings);

} // namespace ferry
