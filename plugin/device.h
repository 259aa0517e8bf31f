#pragma once

#include "plugin/memory/pins.h"
#include "plugin/streams/device_clock.h"
#include "plugin/streams/reclaimer.h"
#include "plugin/transfer/transfers.h"
#include "support/sync/per_thread.h"

namespace ferry {

/// An opened device: the plugin's parts, wired together and sized by the settings.
class Device {
public:
  Device(Driver &driver, int ordinal, CopyThreads &copy_threads = CopyThreads::shared());

  const DeviceInfo &info() const { return info_; }
  Context &context() { return *context_; }
  Memory &memory() { return memory_; }
  Pins &pins() { return pins_; }
  EventPool &events() { return events_; }
  DeviceClock &clock() { return clock_; }
  Transfers &transfers() { return transfers_; }
  /// For work that the submitting thread does not wait for.
  Queues &queues() { return queues_; }
  Collector &collector() { return collector_; }
  Reclaimer &reclaimer() { return reclaimer_; }
  PerThread<WorkStream> &work_streams() { return work_streams_; }

  /// Makes one copy on the calling thread's work stream, and waits for it.
  void copy(Direction direction, DeviceRange device, Address host);
  /// The pool from which all images' kernels allocate, made at the first call. 0 if the device has none.
  Address block_pool();

private:
  void make_block_pool();
  std::unique_ptr<WorkStream> make_work_stream() {
    return std::make_unique<WorkStream>(*context_, memory_, work_streams_made_++);
  }

  const DeviceInfo &info_;
  std::unique_ptr<Context> context_;
  Memory memory_;
  Pins pins_;
  EventPool events_;
  DeviceClock clock_;
  Transfers transfers_;
  Collector collector_;
  std::atomic<unsigned> work_streams_made_{0};
  Queues queues_;
  Reclaimer reclaimer_;
  PerThread<WorkStream> work_streams_;
  PerThread<Batch> batches_;
  std::once_flag has_block_pool_;
  Address block_pool_ = 0; // written under has_block_pool_
};

} // namespace ferry
