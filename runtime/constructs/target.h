#pragma once

#include "runtime/constructs/construct.h"
#include "runtime/constructs/moved_waits.h"
#include "runtime/constructs/run_ahead.h"
#include "runtime/images/images.h"

namespace ferry {

/// An OpenMP device that has been opened.
struct Target {
  Target(Driver &driver, int ordinal, DeviceIdentity identity)
      : device(driver, ordinal), images(device, table, identity),
        observed{identity.number, identity.count, device, table}, run_ahead(device), moved_waits(device),
        constructs([this] { return std::make_unique<Construct>(observed, images, run_ahead, moved_waits); }),
        announcers([this] { return std::make_unique<Announcer>(observed); }) {}

  Device device;
  PresentTable table;
  Images images;
  const ObservedDevice observed;
  RunAhead run_ahead;
  MovedWaits moved_waits;
  std::atomic<bool> has_met_data_construct{false}; // only ever set
  PerThread<Construct> constructs;
  /// For routines; a construct has its own.
  PerThread<Announcer> announcers;
};

} // namespace ferry
