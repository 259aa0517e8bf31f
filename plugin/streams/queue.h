#pragma once

#include "plugin/streams/collector.h"
#include "plugin/streams/work_stream.h"

#include <deque>
#include <functional>

namespace ferry {

/// A work stream that carries the work of many finish steps, which run in the order of that work.
///
/// Only the holder of the queue's claim may use its work stream and push. Any thread may call the rest. A
/// step runs only after a *mark*, which is an event in the stream. A mark costs a tenth of a launch, so one
/// may serve many steps.
class Queue final : FinishStep {
public:
  /// The driver's own queue is several times as long, so a launch never blocks inside it.
  static constexpr std::size_t most_steps = 256;

  /// Stands for a step's work, and all before it.
  struct Ticket {
    Queue *queue = nullptr;
    std::uint64_t position = 0;

    /// Whether the step has run.
    bool is_finished() const { return queue == nullptr || queue->finished_.load() >= position; }
  };

  struct Release {
    void operator()(Queue *queue) const;
  };
  using Claim = std::unique_ptr<Queue, Release>;

  Queue(std::unique_ptr<WorkStream> work_stream, EventPool &events, Collector &collector)
      : work_stream_(std::move(work_stream)), events_(events), collector_(collector) {}

  /// Empty unless nobody has the claim, and every step has run.
  Claim claim_if_idle();
  /// Empty unless nobody has the claim, and the ticket's step is the last, so that more work delays no other.
  Claim claim_after(Ticket ticket);

  WorkStream &work_stream() { return *work_stream_; }
  /// Waits until another step can be pushed.
  void make_room();
  /// Adds a step, to run once all the work submitted to the work stream so far has finished.
  Ticket push(FinishStep &step);
  /// Runs all the steps. The caller has synchronized the work stream.
  void finish_all() { finish_through(last().position, nullptr); }

  Ticket last();
  /// The number of unfinished steps that have no mark after them.
  std::size_t unmarked();
  /// Makes sure that a mark follows the ticket's step. If the device has failed, the steps get the failure.
  void mark(Ticket ticket);
  /// Makes the later work of `other` wait, on the device, for the ticket's work.
  void precede(Ticket ticket, WorkStream &other);

private:
  struct Mark {
    EventPool::Loan event;
    std::uint64_t position;
    WorkStream::Point point;
  };

  /// Runs when the oldest mark has passed.
  void finish(std::exception_ptr failure) noexcept override;
  void finish_through(std::uint64_t position, const std::exception_ptr &failure);
  void add_mark();

  const std::unique_ptr<WorkStream> work_stream_;
  EventPool &events_;
  Collector &collector_;

  /// Held while steps run, to keep their order. Taken before `lock_`.
  SpinLock finishing_;
  std::atomic<std::uint64_t> finished_{0}; // changed under finishing_

  /// Guards everything below.
  SpinLock lock_;
  bool is_claimed_ = false;
  std::deque<FinishStep *> steps_;
  /// Oldest first. Only the oldest is in the collector.
  std::deque<Mark> marks_;
  /// The positions of the latest step and of the latest mark, and the work stream's point at that step.
  std::uint64_t pushed_ = 0;
  std::uint64_t marked_ = 0;
  WorkStream::Point pushed_point_;
};

/// The queues of one device, which are made as they are needed. Thread-safe.
class Queues {
public:
  /// More kernels than this do not run side by side anyway, and each queue holds a stream and pinned memory.
  static constexpr std::size_t most_queues = 64;

  Queues(std::function<std::unique_ptr<WorkStream>()> make_work_stream, EventPool &events,
         Collector &collector)
      : make_work_stream_(std::move(make_work_stream)), events_(events), collector_(collector) {}

  /// An idle queue. Waits, and reaps, while there is none.
  Queue::Claim claim();

  /// Marks every queue, and returns the last tickets of those that have steps.
  std::vector<Queue::Ticket> mark_all();

private:
  Queue::Claim try_claim();
  std::span<const std::unique_ptr<Queue>> all() const { return std::span(queues_).first(count_); }

  const std::function<std::unique_ptr<WorkStream>()> make_work_stream_;
  EventPool &events_;
  Collector &collector_;
  std::mutex mutex_;
  /// Each is set once, under `mutex_`, before it is counted.
  std::array<std::unique_ptr<Queue>, most_queues> queues_;
  std::atomic<std::size_t> count_{0}; // changed under mutex_
};

} // namespace ferry
