// Decides which devices a program gets.
#pragma once

#include "plugin/drivers/platforms.h"
#include "runtime/images/program.h"

namespace ferry {

struct Selection {
  /// Null if the program stays on the host.
  std::unique_ptr<Driver> driver;
  /// The driver's ordinal for each OpenMP device number.
  std::vector<int> ordinals;
  DriverKind kind = DriverKind::cpu;
  /// Why the program does not get the kind of device that it was built for; empty if it does.
  std::string complaint;
};

/// Follows FERRY_DEVICE and FERRY_REMOTE. The GPU driver is started only if there could be a use for it.
Selection select_devices(const Program::Libraries &libraries, Requirements requirements);

/// Tells the drivers that the process is exiting.
void end_drivers();

} // namespace ferry
