#include "plugin/streams/device_clock.h"

namespace ferry {

using namespace std::chrono_literals;

// The anchor is a timer whose time on the host's clock is known. It is renewed often, since the clocks drift
// apart and a GPU gives its times as single-precision differences.
Clock::time_point DeviceClock::when(Timer &timer) {
  const std::lock_guard lock(mutex_);
  if (Clock::now() >= renewal_)
    renew_anchor();
  return anchor_time_ + timer.since(*anchor_);
}

/// The device passes a timer after the host records it and before the host sees it done. The try with the
/// shortest such interval becomes the anchor.
void DeviceClock::renew_anchor() {
  if (!stream_)
    stream_ = context_.create_stream();
  constexpr int tries = 3;
  // A busy device may hold a try up, and then the old anchor is the better one.
  Clock::duration tightest = anchor_ ? 200us : Clock::duration::max();
  for (int attempt = 0; attempt < tries; ++attempt) {
    if (!candidate_)
      candidate_ = context_.create_timer();
    const Clock::time_point before = Clock::now();
    stream_->record(*candidate_);
    if (!anchor_)
      stream_->synchronize();
    else if (!stream_->finishes_within(200us))
      break;
    const Clock::duration taken = Clock::now() - before;
    if (taken >= tightest)
      continue;
    tightest = taken;
    anchor_.swap(candidate_);
    anchor_time_ = before + taken / 2;
  }
  renewal_ = Clock::now() + 500ms;
}

} // namespace ferry
