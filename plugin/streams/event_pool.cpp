#include "plugin/streams/event_pool.h"

#include <mutex>

namespace ferry {

EventPool::Loan EventPool::record(Stream &stream) {
  Loan event(take(), Return{this});
  stream.record(*event);
  return event;
}

Event *EventPool::take() {
  std::unique_lock lock(lock_);
  if (!idle_.empty()) {
    Event *event = idle_.back();
    idle_.pop_back();
    return event;
  }
  lock.unlock();
  std::unique_ptr<Event> created = context_.create_event();
  lock.lock();
  idle_.reserve(2 * all_.size() + 1); // so that take_back cannot fail
  return all_.emplace_back(std::move(created)).get();
}

void EventPool::take_back(Event *event) {
  const std::lock_guard lock(lock_);
  idle_.push_back(event);
}

std::size_t EventPool::size() const {
  const std::lock_guard lock(lock_);
  return all_.size();
}

} // namespace ferry
