#pragma once

#include "plugin/drivers/driver.h"
#include "support/sync/waiting.h"

#include <mutex>

namespace ferry {

/// Converts the times of a device's timers to the host's clock. Thread-safe.
class DeviceClock {
public:
  explicit DeviceClock(Context &context) : context_(context) {}

  /// When the device passed `timer`, to within a few microseconds.
  Clock::time_point when(Timer &timer);

private:
  void renew_anchor();

  Context &context_;
  std::mutex mutex_;
  // All guarded by mutex_, and made at first use.
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Timer> anchor_;
  std::unique_ptr<Timer> candidate_;
  Clock::time_point anchor_time_;
  Clock::time_point renewal_;
};

} // namespace ferry
