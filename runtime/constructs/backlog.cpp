#include "runtime/constructs/backlog.h"

namespace ferry {

class Backlog::Step final : public FinishStep {
public:
  Step(Backlog &owner, QueuedConstruct queued) : owner_(owner), queued_(std::move(queued)) {}

  void finish(std::exception_ptr failure) noexcept override {
    queued_.finish(failure);
    --owner_.in_flight_;
    delete this;
  }

private:
  Backlog &owner_;
  QueuedConstruct queued_;
};

Queue::Claim Backlog::claim() {
  Queue::Claim claim = last_.queue != nullptr ? last_.queue->claim_after(last_) : nullptr;
  // Other work can have taken the queue only while it was idle, so changing queues keeps the order.
  if (!claim) {
    claim = device_.queues().claim();
    queue_ = claim.get();
    last_ = claim->last();
  }
  claim->make_room();
  return claim;
}

bool Backlog::add(QueuedConstruct &queued) {
  Construct &construct = queued.construct();
  Queue &queue = queued.queue();
  ++in_flight_;
  if (!construct.release_early(/*all=*/true)) {
    --in_flight_;
    return false;
  }
  construct.note_deferral();
  const Queue::Claim claim = queued.take_claim();
  last_ = queue.push(*new Step(*this, std::move(queued)));
  constexpr std::size_t steps_per_mark = 32;
  if (queue.unmarked() >= steps_per_mark) {
    queue.mark(last_);
    while (device_.collector().reap_one()) {
    }
  }
  return true;
}

void Backlog::finish_with(QueuedConstruct &queued) {
  queued.queue().work_stream().synchronize();
  queued.queue().finish_all();
  queued.construct().finish();
}

void Backlog::make_wait(WorkStream &work_stream) {
  WorkStream &own = queue_.load()->work_stream();
  if (&own == &work_stream)
    return;
  work_stream.stream().wait(*own.record_end(device_.events()));
  work_stream.end_segment();
}

void Backlog::drain() {
  if (is_empty())
    return;
  // The stream's own wait is quicker than that for a mark.
  if (const Queue::Claim claim = last_.queue->claim_after(last_)) {
    try {
      claim->work_stream().synchronize();
      claim->finish_all();
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): the mark hands the failure to the steps
    }
  }
  last_.queue->mark(last_);
  device_.collector().reap_until([this] { return last_.is_finished(); });
}

} // namespace ferry
