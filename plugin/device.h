#pragma once

#include "plugin/memory/pins.h"
#include "plugin/streams/device_clock.h"
#include "plugin/streams/reclaimer.h"
#include "plugin/transfer/transfers.h"
#include "support/per_thread.h"

namespace ferry {

/// An opened device: the plugin's parts, wired together and sized by the settings.
class Device {
public:
  Device(Driver &driver, int ordinal, CopyCrew &crew = CopyCrew::shared());

  const DeviceInfo &info() const { return info_; }
  Context &context() { return *context_; }
  Memory &memory() { return memory_; }
  Pins &pins() { return pins_; }
  EventPool &events() { return events_; }
  DeviceClock &clock() { return clock_; }
  Transfers &transfers() { return transfers_; }
  /// For work that its thread does not wait for.
  Queues &queues() { return queues_; }
  Collector &collector() { return collector_; }
  Reclaimer &reclaimer() { return reclaimer_; }
  PerThread<Lane> &lanes() { return lanes_; }

  /// One copy on the calling thread's lane, which has finished when this returns.
  void copy(Direction direction, DeviceRange device, Address host);

private:
  std::unique_ptr<Lane> make_lane() { return std::make_unique<Lane>(*context_, memory_, lanes_made_++); }

  const DeviceInfo &info_;
  std::unique_ptr<Context> context_;
  Memory memory_;
  Pins pins_;
  EventPool events_;
  DeviceClock clock_;
  Transfers transfers_;
  Collector collector_;
  std::atomic<unsigned> lanes_made_{0};
  Queues queues_;
  Reclaimer reclaimer_;
  PerThread<Lane> lanes_;
  PerThread<Batch> batches_;
};

} // namespace ferry
