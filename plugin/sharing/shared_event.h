#pragma once

#include "plugin/device.h"
#include "plugin/drivers/common/shared_pages.h"
#include "plugin/sharing/shared_name.h"
#include "support/base/no_copy.h"

#include <deque>

namespace ferry {

/// A count of signals in shared host memory. The creator's streams raise it, and the streams of any holder
/// can wait for it. Thread-safe.
///
/// A stream waits only for a signal that has been submitted already, so waits cannot form a cycle. If the
/// creator is killed first, the other holders raise the count themselves, which a driver's own shared events
/// would not allow.
class SharedEvent {
public:
  FERRY_NO_COPY(SharedEvent);

  /// Null if the name exists.
  static std::unique_ptr<SharedEvent> create(Device &device, std::string_view name);
  /// Null if the name does not exist by the deadline.
  static std::unique_ptr<SharedEvent> open(Device &device, std::string_view name, Clock::time_point deadline);
  ~SharedEvent();

  Device &device() const { return device_; }

  /// With no stream, the calling thread signals or waits.
  void signal(Stream *stream);
  void wait(std::uint64_t count, Stream *stream, Clock::time_point deadline);

private:
  struct Counts {
    std::atomic<std::uint64_t> submitted;
    /// The first signal that will never be given; 0 while the creator lives.
    std::atomic<std::uint64_t> first_lost;
    /// The low bits of the number of signals that streams have passed.
    std::atomic<std::uint32_t> given;
  };

  SharedEvent(Device &device, std::unique_ptr<SharedName> name);

  std::uint64_t given() const;
  bool is_lost(std::uint64_t count) const;
  void release_waiters() const;
  Address given_on_device() const;
  void track(Stream &stream);

  Device &device_;
  const SharedPages pages_;
  Counts &counts_;
  std::atomic<std::uint64_t> awaited_by_streams_{0}; // changed under mutex_
  std::mutex mutex_;
  /// An event after each use of the counts by a stream. The page must stay pinned until all have passed.
  std::deque<EventPool::Loan> uses_; // guarded by mutex_
  std::unique_ptr<SharedName> name_;
};

} // namespace ferry
