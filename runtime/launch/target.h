#pragma once

#include "runtime/launch/construct.h"
#include "runtime/launch/images.h"

namespace ferry {

/// An OpenMP device that has been opened.
struct Target {
  Target(Driver &driver, int ordinal, DeviceIdentity identity)
      : device(driver, ordinal), images(device, table, identity),
        constructs([this] { return std::make_unique<Construct>(device, table, images); }) {}

  Device device;
  PresentTable table;
  Images images;
  PerThread<Construct> constructs;
};

} // namespace ferry
