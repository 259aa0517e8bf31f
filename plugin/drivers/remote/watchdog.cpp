#include "plugin/drivers/remote/watchdog.h"

#include "support/sync/threads.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>

namespace ferry::remote {

Watchdog::Watchdog(Channel &channel, std::size_t timeout_seconds, Actions actions)
    : channel_(channel), actions_(std::move(actions)), stop_(eventfd(0, EFD_CLOEXEC), "making an event file"),
      thread_(start_thread("ferry-watchdog", [=, this] { watch(timeout_seconds); })) {}

Watchdog::~Watchdog() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
}

void Watchdog::watch(std::size_t timeout_seconds) {
  constexpr int turns_per_second = 4;
  std::uint64_t received = 0;
  for (std::size_t silent_turns = 0;
       timeout_seconds == 0 || silent_turns < timeout_seconds * turns_per_second;) {
    std::array ends{pollfd{stop_.get(), POLLIN}, pollfd{channel_.input(), POLLRDHUP}};
    poll(ends.data(), ends.size(), 1000 / turns_per_second);
    if (ends[0].revents != 0)
      return;
    if (ends[1].revents != 0)
      return actions_.on_close();
    channel_.send_heartbeat();
    actions_.each_turn();
    const bool is_unread = channel_.has_unread_input();
    const std::uint64_t before = std::exchange(received, channel_.bytes_received());
    silent_turns = is_unread || received != before ? 0 : silent_turns + 1;
  }
  actions_.on_silence();
}

} // namespace ferry::remote
