#include "plugin/streams/queue.h"

namespace ferry {

Queue::Claim Queue::claim_if_idle() {
  {
    const std::lock_guard lock(lock_);
    if (is_claimed_ || finished_ != pushed_)
      return nullptr;
    is_claimed_ = true;
  }
  work_stream_->mark_finished();
  return Claim(this);
}

Queue::Claim Queue::claim_after(Ticket ticket) {
  const std::lock_guard lock(lock_);
  return Claim(ticket.position == pushed_ && !std::exchange(is_claimed_, true) ? this : nullptr);
}

void Queue::Release::operator()(Queue *queue) const {
  const std::lock_guard lock(queue->lock_);
  queue->is_claimed_ = false;
}

void Queue::make_room() {
  const Ticket latest = last();
  if (latest.position - finished_ < most_steps)
    return;
  mark(latest);
  // Waiting until the queue is half empty avoids a mark for every further step.
  collector_.reap_until([&] { return latest.position - finished_ <= most_steps / 2; });
}

Queue::Ticket Queue::push(FinishStep &step) {
  work_stream_->flush();
  const std::lock_guard lock(lock_);
  steps_.push_back(&step);
  pushed_point_ = work_stream_->end();
  return {this, ++pushed_};
}

Queue::Ticket Queue::last() {
  const std::lock_guard lock(lock_);
  return {this, pushed_};
}

std::size_t Queue::unmarked() {
  const std::lock_guard lock(lock_);
  return pushed_ - std::max(marked_, finished_.load());
}

/// The caller holds the lock.
void Queue::add_mark() {
  marks_.push_back({work_stream_->record_end(events_), pushed_, pushed_point_});
  marked_ = pushed_;
  if (marks_.size() == 1)
    collector_.defer(*marks_.front().event, *this);
}

void Queue::mark(Ticket ticket) {
  try {
    const std::lock_guard lock(lock_);
    if (marked_ < ticket.position && !ticket.is_finished())
      add_mark();
  } catch (const Error &) {
    finish_through(ticket.position, std::current_exception());
  }
}

void Queue::precede(Ticket ticket, WorkStream &other) {
  const std::lock_guard lock(lock_);
  if (ticket.is_finished())
    return;
  if (marked_ < ticket.position)
    add_mark();
  // A mark is dropped only after its steps have run.
  other.stream().wait(*std::ranges::lower_bound(marks_, ticket.position, {}, &Mark::position)->event);
  other.end_segment();
}

void Queue::finish(std::exception_ptr failure) noexcept {
  std::unique_lock lock(lock_);
  const std::uint64_t position = marks_.front().position;
  if (!failure)
    work_stream_->mark_passed(marks_.front().point);
  lock.unlock();
  finish_through(position, failure);
  lock.lock();
  marks_.pop_front();
  if (!marks_.empty())
    collector_.defer(*marks_.front().event, *this);
}

void Queue::finish_through(std::uint64_t position, const std::exception_ptr &failure) {
  const std::lock_guard in_order(finishing_);
  for (; finished_ < position; ++finished_) {
    std::unique_lock lock(lock_);
    FinishStep *step = steps_.front();
    steps_.pop_front();
    lock.unlock();
    step->finish(failure);
  }
}

Queue::Claim Queues::try_claim() {
  for (const auto &queue : all())
    if (Queue::Claim claim = queue->claim_if_idle())
      return claim;
  const std::lock_guard lock(mutex_);
  if (count_ == most_queues)
    return nullptr;
  queues_.at(count_) = std::make_unique<Queue>(make_work_stream_(), events_, collector_);
  Queue::Claim claim = queues_.at(count_)->claim_if_idle();
  ++count_;
  return claim;
}

Queue::Claim Queues::claim() {
  Queue::Claim claim = try_claim();
  if (claim)
    return claim;
  mark_all();
  collector_.reap_until([&] { return (claim = try_claim()) != nullptr; });
  return claim;
}

std::vector<Queue::Ticket> Queues::mark_all() {
  std::vector<Queue::Ticket> tickets;
  for (const auto &queue : all())
    if (const Queue::Ticket ticket = queue->last(); !ticket.is_finished()) {
      queue->mark(ticket);
      tickets.push_back(ticket);
    }
  return tickets;
}

} // namespace ferry
