#pragma once

#include "plugin/memory/memory.h"
#include "plugin/streams/event_pool.h"
#include "support/base/no_copy.h"

#include <unordered_map>

namespace ferry {

class WorkStream;

/// Stands for uploads that a work stream has promised to submit, so that other streams can wait for them.
struct UploadTicket {
  WorkStream *work_stream = nullptr;
  std::uint64_t serial = 0;

  /// Whether the uploads have been submitted. If so, all that their submitter wrote before is visible.
  bool is_submitted() const;
  /// Whether the uploads are known to have finished, or there never were any.
  bool is_finished() const;
  bool operator==(const UploadTicket &) const = default;
};

/// A stream, with the pinned memory and scratch that go with it. It has one user at a time: a host thread,
/// or whoever has claimed its queue. Work streams live as long as their device.
class WorkStream {
public:
  FERRY_NO_COPY(WorkStream);

  /// Pinned bytes for small copies, both directions together.
  static constexpr std::size_t staging_size = 256 * kib;

  WorkStream(Context &context, Memory &memory, unsigned number = 0);
  ~WorkStream();

  unsigned number() const { return number_; }

  /// For enqueueing work: the work stream is busy from now until `synchronize` or `mark_finished`.
  Stream &stream() {
    busy_ = true;
    return *stream_;
  }
  bool busy() const { return busy_; }
  /// Does not make the work stream busy, since `Timer::since` itself waits until the timer has been passed.
  void record(Timer &timer) { stream_->record(timer); }

  void synchronize();
  /// Tells the work stream that an event after all its work has passed.
  void mark_finished();

  /// A place in the work stream's work: how much staging space and how many upload tickets precede it.
  struct Point {
    std::uint64_t staged = 0;
    std::uint64_t uploads = 0;
  };
  Point end() const { return {staging_taken_, submitted_uploads_.load(std::memory_order_relaxed)}; }
  /// Any thread may call these three, which start the work so far, record an event after it, and report that
  /// the stream has passed a point.
  void flush() { stream_->flush(); }
  EventPool::Loan record_end(EventPool &events) { return events.record(*stream_); }
  void mark_passed(Point point);

  struct Segment {
    std::uint32_t number = 0;
    /// Unless it is 0, the kernel is to get this `contract::StartMark`.
    std::uint64_t start_mark = 0;
  };
  /// A fault fails every event alike, so only the stream itself can tell how far it came. Its work is cut
  /// into segments that each launch only one kernel. The kernel's number is written at the start of each, by
  /// the stream or, which is cheaper, by a kernel that `can_announce`. Returns the segment of the launch that
  /// comes next.
  Segment enter_segment(const Function &kernel, bool can_announce = false);
  /// Makes the next launch start a new segment, even if it is of the same kernel.
  void end_segment() { segment_kernel_ = nullptr; }
  /// For any thread.
  std::uint32_t reached_segment() const;

  /// Waits if FERRY_SYNC asks for that after every operation.
  void settle_if_synchronous() {
    if (synchronous_ && busy_)
      stream_->synchronize();
  }

  /// Pinned memory aligned to 256 bytes; 0 if there is no room. It is for the work that is submitted next,
  /// and its contents stay until more is taken after that work has finished.
  Address take_staging(std::size_t size);
  /// Pinned memory aligned to 256 bytes, for a kernel whose construct has the work stream to itself until it
  /// has finished. Empty if no memory can be pinned.
  Range result_space();

  /// Device memory of at least `size` bytes that stays the same from launch to launch. When it has to be
  /// replaced, which waits for the work stream's work, `initialize` sees the new range.
  template <class Initialize> Range scratch(std::size_t size, Initialize initialize) {
    if (size > usable_scratch_) {
      initialize(replace_scratch(size));
      usable_scratch_ = scratch_.size;
    }
    return scratch_;
  }

  /// The uploads that this work stream will have submitted by its next `publish_uploads`.
  UploadTicket next_upload_ticket() { return {this, submitted_uploads_.load(std::memory_order_relaxed) + 1}; }
  void publish_uploads();
  /// Makes this work stream's later work wait, on the device, for another work stream's uploads. The calling
  /// thread waits only until they are submitted.
  void await(UploadTicket upload_ticket);

private:
  friend UploadTicket;

  /// It follows the ring, in the same allocation.
  static constexpr std::size_t result_space_size = 4 * kib;

  bool ensure_staging();
  Range replace_scratch(std::size_t size);

  Context &context_;
  Memory &memory_;
  const unsigned number_;
  const bool synchronous_;
  std::unique_ptr<Event> uploaded_;
  std::unique_ptr<Stream> stream_;
  bool busy_ = false;
  std::unique_ptr<Staging> staging_;
  std::unique_ptr<Staging> count_memory_;
  /// The pinned memory is a ring. This counts the bytes that have ever been taken from it or passed over.
  std::uint64_t staging_taken_ = 0;
  std::uint32_t segment_ = 0;
  const Function *segment_kernel_ = nullptr;
  /// A kernel keeps its number, so that a repeated series of launches has the same arguments.
  std::unordered_map<const Function *, std::uint32_t> kernel_numbers_;
  Range scratch_;
  /// 0 until `scratch_` has been initialised.
  std::size_t usable_scratch_ = 0;
  // Written by the work stream's user, read by any thread.
  std::atomic<std::uint64_t> submitted_uploads_{0};
  /// In `count_memory_`; 0 until the work stream has a segment.
  std::atomic<Address> segment_count_{0};
  // Any thread raises these.
  std::atomic<std::uint64_t> finished_uploads_{0};
  std::atomic<std::uint64_t> staging_freed_{0};
};

inline bool UploadTicket::is_submitted() const {
  return work_stream == nullptr || work_stream->submitted_uploads_.load(std::memory_order_acquire) >= serial;
}

inline bool UploadTicket::is_finished() const {
  return work_stream == nullptr || work_stream->finished_uploads_.load(std::memory_order_acquire) >= serial;
}

} // namespace ferry
