#include "plugin/streams/reclaimer.h"

namespace ferry {

void Reclaimer::release(Address address, std::vector<EventPool::Loan> events,
                        std::unique_ptr<FutureWork> future) {
  Pool::Block *block = memory_.retire(address);
  if (block == nullptr)
    return;
  std::vector<Queue::Ticket> tickets = queues_.mark_all();
  if (tickets.empty() && events.empty() && !future) {
    memory_.recycle(block);
  } else {
    const std::lock_guard lock(mutex_);
    held_.push_back({block, std::move(tickets), std::move(events), std::move(future)});
    has_held_blocks_ = true;
  }
  if (has_held_blocks_)
    recycle();
}

/// Stops at the first block that is still in use, since the same work nearly always holds the later ones too.
void Reclaimer::recycle() {
  while (collector_.reap_one()) {
  }
  const std::lock_guard lock(mutex_);
  for (; !held_.empty(); held_.pop_front()) {
    HeldBlock &held = held_.front();
    std::erase_if(held.events, [](const EventPool::Loan &event) { return event->passed(); });
    if (!held.events.empty() || !std::ranges::all_of(held.tickets, &Queue::Ticket::is_finished) ||
        (held.future && !held.future->is_over()))
      return;
    memory_.recycle(held.block);
  }
  has_held_blocks_ = false;
}

/// Work goes from future work to a borrower and then into a queue. Checking in that order misses none of it.
bool Reclaimer::expects_memory() {
  {
    const std::lock_guard lock(mutex_);
    if (!held_.empty()) {
      const HeldBlock &held = held_.front();
      if (!held.future || held.future->advances() || held.future->is_over())
        return true;
    }
  }
  return borrowers_ != 0 || !queues_.mark_all().empty();
}

void Reclaimer::retry(const std::function<bool(bool is_last)> &attempt) {
  for (;;) {
    std::unique_lock lock(retrying_);
    const std::size_t in_use = memory_.pool().usage().in_use;
    if (attempt(!expects_memory()))
      return;
    lock.unlock();
    wait_until([&] {
      recycle();
      return !expects_memory() || memory_.pool().usage().in_use < in_use;
    });
  }
}

} // namespace ferry
