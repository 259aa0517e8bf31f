#include "plugin/streams/collector.h"

#include <mutex>

namespace ferry {

void Collector::drain() {
  reap_until([this] { return outstanding() == 0; });
}

void Collector::defer(EventPool::Loan event, FinishStep &step) {
  add({event.get(), &step, std::move(event)});
}
void Collector::defer(Event &event, FinishStep &step) { add({&event, &step, {}}); }

void Collector::add(Pending pending) {
  const std::lock_guard lock(lock_);
  pending_.push_back(std::move(pending));
  ++outstanding_;
}

bool Collector::reap_one() {
  if (outstanding() == 0)
    return false;
  std::unique_lock lock(lock_, std::try_to_lock);
  if (!lock)
    return false;

  std::exception_ptr failure;
  const auto over = std::ranges::find_if(pending_, [&](const Pending &pending) {
    try {
      return pending.event->passed();
    } catch (...) {
      failure = std::current_exception();
      return true;
    }
  });
  if (over == pending_.end())
    return false;
  FinishStep *step = over->step;
  pending_.erase(over);
  lock.unlock();

  step->finish(failure);
  --outstanding_;
  return true;
}

} // namespace ferry
