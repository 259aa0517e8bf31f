#include "support/sync/waiting.h"

#include "support/settings/settings.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

namespace ferry {

using namespace std::chrono_literals;

namespace {

/// How long a thread spins before it starts to yield its core.
constexpr auto time_before_yield = 30us;

std::atomic<Clock::time_point> last_delay;
std::atomic<Clock::time_point> contended_until;

/// Notes that this thread has got a core, for which it has been ready since `runnable`. Any daemon may cause
/// one long delay, so the cores count as contended only after two in close succession.
void note_turn_on_core(Clock::time_point runnable) {
  const Clock::time_point now = Clock::now();
  if (now - runnable > 1ms && runnable - last_delay.exchange(now) < 10ms)
    contended_until = now + 250ms;
}

} // namespace

bool are_cores_contended() { return Clock::now() < contended_until.load(std::memory_order_relaxed); }

Clock::duration spin_time() {
  switch (settings().wait) {
  case WaitPolicy::spin: return Clock::duration::max();
  case WaitPolicy::sleep: return Clock::duration::zero();
  case WaitPolicy::automatic: break;
  }
  // Waking from sleep costs about 20 us, which adds only 1% to a wait of 2 ms.
  return are_cores_contended() ? time_before_yield : 2ms;
}

bool Backoff::spin_slowly() {
  const Clock::time_point now = Clock::now();
  if (looks_ == looks_per_clock_read && !slow_) {
    start_ = now;
    if (spin_limit_ == Clock::duration::min())
      spin_limit_ = spin_time();
  }
  const bool spinning = now - start_ < spin_limit_;
  slow_ = !spinning || now - start_ > time_before_yield;
  // Passing a worker's turn costs a wake-up, which a wait between two chunks of a copy is too short to repay.
  if (!spinning || now - start_ > 200us)
    pass_turn();
  // The thread we wait for may need this very core.
  if (slow_ && spinning) {
    sched_yield();
    note_turn_on_core(now);
  }
  return spinning;
}

Clock::duration Backoff::nap_time(Clock::duration waited) {
  return std::clamp<Clock::duration>(waited / 32, 1us, 1ms);
}

void Backoff::nap(Clock::duration waited) { std::this_thread::sleep_for(nap_time(waited)); }

void Notifier::sleep(std::uint32_t notifications, std::optional<Clock::duration> limit) {
  const std::chrono::nanoseconds time = limit.value_or(0s);
  const timespec timeout{time / 1s, (time % 1s).count()};
  if (syscall(SYS_futex, &notifications_, FUTEX_WAIT_PRIVATE, notifications, limit ? &timeout : nullptr,
              nullptr, 0) == 0)
    note_turn_on_core(notified_at_.load(std::memory_order_relaxed));
}

void Notifier::wake(int threads) {
  notified_at_.store(Clock::now(), std::memory_order_relaxed);
  notifications_.fetch_add(1);
  syscall(SYS_futex, &notifications_, FUTEX_WAKE_PRIVATE, threads, nullptr, nullptr, 0);
}

} // namespace ferry
