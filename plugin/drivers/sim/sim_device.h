#pragma once

#include "plugin/drivers/sim/block_scheduler.h"
#include "plugin/drivers/sim/device_heap.h"

namespace ferry::sim {

/// One simulated GPU, as its kernels see it.
struct SimDevice {
  /// These three are the driver's, for all its devices.
  AddressSpace &space;
  DeviceMemory &memory;
  BlockScheduler &scheduler;

  const int ordinal;
  DeviceHeap heap{memory, ordinal};
  std::atomic<AccessMonitor *> monitor{nullptr};
};

} // namespace ferry::sim
