#pragma once

#include "plugin/drivers/remote/channel.h"
#include "support/base/no_copy.h"

#include <functional>
#include <thread>

namespace ferry::remote {

/// A thread that sends heartbeats, and notices when the other side has gone, whatever the rest of the process
/// is doing. It measures silence in turns of its loop and not by the clock, so time for which this process
/// was stopped does not count against the other side.
class Watchdog {
public:
  /// These run on the watchdog's thread, which stops after `on_close` or `on_silence`.
  struct Actions {
    /// Called in each turn, before the watchdog checks whether input has arrived.
    std::function<void()> each_turn;
    std::function<void()> on_close;
    std::function<void()> on_silence;
  };

  /// With a timeout of 0 the other side may be silent for ever.
  Watchdog(Channel &channel, std::size_t timeout_seconds, Actions actions);
  FERRY_NO_COPY(Watchdog);
  ~Watchdog();

private:
  void watch(std::size_t timeout_seconds);

  Channel &channel_;
  const Actions actions_;
  const Descriptor stop_;
  std::thread thread_;
};

} // namespace ferry::remote
