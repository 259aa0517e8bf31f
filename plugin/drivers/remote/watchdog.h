#pragma once

#include "plugin/drivers/remote/channel.h"
#include "support/no_copy.h"

#include <functional>
#include <thread>

namespace ferry::remote {

/// A thread that sends heartbeats, and notices when the other side has gone, whatever the rest of the process
/// is doing. It counts its own turns and not the clock, so a process that was stopped blames nobody.
class Watchdog {
public:
  /// They run on its thread. After either of the last two it stops.
  struct Actions {
    /// Before it looks for input.
    std::function<void()> each_turn;
    std::function<void()> on_close, on_silence;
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
