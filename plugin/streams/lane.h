#pragma once

#include "plugin/memory/memory.h"
#include "plugin/streams/event_pool.h"

namespace ferry {

class Lane;

/// Stands for uploads that a lane has promised to submit, so that other lanes can wait for them.
struct Arrival {
  Lane *lane = nullptr;
  std::uint64_t serial = 0;

  /// Whether the uploads have been submitted. If so, all that the announcer wrote before is visible.
  bool announced() const;
  /// Whether the uploads are known to have finished, or there never were any.
  bool landed() const;
  bool operator==(const Arrival &) const = default;
};

/// A stream, with the pinned memory and scratch that go with it. It has one user at a time: a host thread,
/// or whoever has claimed its queue. Lanes live as long as their device.
class Lane : Resource {
public:
  /// Pinned bytes for small copies, both directions together.
  static constexpr std::size_t staging_size = 256 * kib;

  Lane(Context &context, Memory &memory, unsigned number = 0);
  ~Lane() override;

  unsigned number() const { return number_; }

  /// For enqueueing work: the lane is busy from now until `synchronize` or `mark_finished`.
  Stream &stream() {
    busy_ = true;
    return *stream_;
  }
  bool busy() const { return busy_; }
  /// Leaves an idle lane idle: reading the timer is what waits for it.
  void record(Timer &timer) { stream_->record(timer); }

  void synchronize();
  /// Tells the lane that an event after all its work has passed.
  void mark_finished();

  /// A place in the lane's work: how much staging space and how many announcements precede it.
  struct Point {
    std::uint64_t staged = 0, announced = 0;
  };
  Point end() const { return {staging_taken_, announced_.load(std::memory_order_relaxed)}; }
  /// Any thread may call these: to start the work so far, to record an event after it, and to say that it has
  /// passed.
  void flush() { stream_->flush(); }
  EventPool::Loan record_end(EventPool &events) { return events.record(*stream_); }
  void mark_passed(Point point);

  /// A fault fails every event alike, so only the stream itself can tell how far it came. Its work is cut
  /// into numbered segments with one kind of kernel each, and it writes each number as it gets there.
  /// Returns the segment of a launch of `kernel` that follows now.
  std::uint32_t enter_segment(const Function &kernel);
  /// The next launch starts a segment in any case.
  void end_segment() { segment_kernel_ = nullptr; }
  /// For any thread.
  std::uint32_t reached_segment() const;

  /// Waits if FERRY_SYNC asks for that after every operation.
  void settle_if_synchronous() {
    if (synchronous_ && busy_) stream_->synchronize();
  }

  /// Pinned memory aligned to 256 bytes; 0 if there is no room. It is for the work that is submitted next,
  /// and its contents stay until more is taken after that work has finished.
  Address take_staging(std::size_t size);

  /// Device memory of at least `size` bytes that stays the same from launch to launch. When it has to be
  /// replaced, which waits for the lane's work, `initialize` sees the new range.
  template <class Initialize> Range scratch(std::size_t size, Initialize initialize) {
    if (size > usable_scratch_) {
      initialize(replace_scratch(size));
      usable_scratch_ = scratch_.size;
    }
    return scratch_;
  }

  /// The uploads that this lane will have submitted by its next `announce_uploads`.
  Arrival next_arrival() { return {this, announced_.load(std::memory_order_relaxed) + 1}; }
  void announce_uploads();
  /// Makes this lane's later work wait, on the device, for another lane's uploads. The calling thread waits
  /// only until they are announced.
  void await(Arrival arrival);

private:
  friend Arrival;

  Range replace_scratch(std::size_t size);

  Context &context_;
  Memory &memory_;
  const unsigned number_;
  const bool synchronous_;
  std::unique_ptr<Event> uploaded_;
  std::unique_ptr<Stream> stream_;
  bool busy_ = false;
  std::unique_ptr<Staging> staging_, count_memory_;
  /// The pinned memory is a ring. This counts the bytes that have ever been taken from it or passed over.
  std::uint64_t staging_taken_ = 0;
  std::uint32_t segment_ = 0;
  const Function *segment_kernel_ = nullptr;
  Range scratch_;
  /// 0 until `scratch_` has been initialised.
  std::size_t usable_scratch_ = 0;
  // Written by the lane's user, read by any thread.
  std::atomic<std::uint64_t> announced_{0};
  /// In `count_memory_`; 0 until the lane has a segment.
  std::atomic<Address> segment_count_{0};
  // Any thread raises these.
  std::atomic<std::uint64_t> landed_{0}, staging_freed_{0};
};

inline bool Arrival::announced() const {
  return lane == nullptr || lane->announced_.load(std::memory_order_acquire) >= serial;
}

inline bool Arrival::landed() const {
  return lane == nullptr || lane->landed_.load(std::memory_order_acquire) >= serial;
}

} // namespace ferry
