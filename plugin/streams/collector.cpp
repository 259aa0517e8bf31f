#include "plugin/streams/collector.h"

#include <mutex>

namespace ferry {

void Collector::make_room() {
  for (Backoff backoff; outstanding() >= bound_;)
    if (!reap_one()) backoff.pause();
}

void Collector::drain() {
  for (Backoff backoff; outstanding() != 0;)
    if (!reap_one()) backoff.pause();
}

void Collector::defer(EventPool::Loan event, FinishStep &step) {
  const std::lock_guard lock(lock_);
  pending_.push_back({std::move(event), &step});
  ++outstanding_;
}

bool Collector::reap_one() { return reap_first(nullptr); }
bool Collector::reap(const FinishStep &step) { return reap_first(&step); }

bool Collector::reap_first(const FinishStep *only) {
  if (outstanding() == 0) return false;
  std::unique_lock lock(lock_, std::try_to_lock);
  if (!lock) return false;

  std::exception_ptr failure;
  const auto over = std::ranges::find_if(pending_, [&](const Pending &pending) {
    try {
      return (only == nullptr || pending.step == only) && pending.event->passed();
    } catch (...) {
      failure = std::current_exception();
      return true;
    }
  });
  if (over == pending_.end()) return false;
  FinishStep *step = over->step;
  pending_.erase(over);
  lock.unlock();

  step->finish(failure);
  --outstanding_;
  return true;
}

} // namespace ferry
