#include "support/waiting.h"

#include "support/settings.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

namespace ferry {

using namespace std::chrono_literals;

Clock::duration spin_time() {
  switch (settings().wait) {
  case WaitPolicy::spin: return Clock::duration::max();
  case WaitPolicy::sleep: return Clock::duration::zero();
  // Waking costs about 20 us, which is 1% of a wait this long.
  case WaitPolicy::automatic: break;
  }
  return 2ms;
}

bool Backoff::spin_slowly() {
  const Clock::time_point now = Clock::now();
  if (looks_ == looks_per_clock_read && !slow_) {
    start_ = now;
    if (spin_limit_ == Clock::duration::min()) spin_limit_ = spin_time();
  }
  // The thread we wait for may need this very core.
  constexpr auto selfish_time = 30us;
  const bool spinning = now - start_ < spin_limit_;
  slow_ = !spinning || now - start_ > selfish_time;
  // Handing a turn over costs a wake-up, which is not worth it for the wait between two chunks of a copy.
  if (!spinning || now - start_ > 200us) pass_turn();
  if (slow_ && spinning) sched_yield();
  return spinning;
}

Clock::duration Backoff::nap_time(Clock::duration waited) {
  return std::clamp<Clock::duration>(waited / 32, 1us, 1ms);
}

void Backoff::nap(Clock::duration waited) { std::this_thread::sleep_for(nap_time(waited)); }

void Doorbell::sleep(std::uint32_t rings, std::optional<Clock::duration> limit) {
  const std::chrono::nanoseconds time = limit.value_or(0s);
  const timespec timeout{time / 1s, (time % 1s).count()};
  syscall(SYS_futex, &rings_, FUTEX_WAIT_PRIVATE, rings, limit ? &timeout : nullptr, nullptr, 0);
}

void Doorbell::wake(int threads) {
  rings_.fetch_add(1);
  syscall(SYS_futex, &rings_, FUTEX_WAKE_PRIVATE, threads, nullptr, nullptr, 0);
}

} // namespace ferry
