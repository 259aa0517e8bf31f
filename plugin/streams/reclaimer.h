#pragma once

#include "plugin/streams/queue.h"

namespace ferry {

/// Makes an allocation that does not fit wait for the device memory that is about to come back. Thread-safe.
class Reclaimer {
public:
  /// Work that is in no queue yet.
  class FutureWork {
  public:
    virtual ~FutureWork() = default;
    virtual bool is_over() const = 0;
    /// Whether some of the work will finish even while the calling thread waits.
    virtual bool advances() const = 0;
  };

  Reclaimer(Memory &memory, Queues &queues, Collector &collector)
      : memory_(memory), queues_(queues), collector_(collector) {}

  /// Like `Memory::release`, but the block is not reused until all queued work is over, the events have
  /// passed, and `future`, which may be null, is over too.
  void release(Address address, std::vector<EventPool::Loan> events, std::unique_ptr<FutureWork> future);

  /// Calls `attempt` until it does not throw OutOfMemory, or no more memory will come back. A failed attempt
  /// must keep nothing. From a success until `settle`, other threads expect the memory to come back.
  template <class Attempt> void borrow(Attempt attempt) {
    if (has_held_blocks_.load(std::memory_order_relaxed))
      recycle();
    if (!try_borrow(attempt, /*is_last=*/false)) [[unlikely]]
      retry([&](bool is_last) { return try_borrow(attempt, is_last); });
  }
  /// Ends a `borrow`: the memory has been returned, or is the caller's to keep.
  void settle() { --borrowers_; }

private:
  struct HeldBlock {
    Pool::Block *block;
    std::vector<Queue::Ticket> tickets;
    std::vector<EventPool::Loan> events;
    std::unique_ptr<FutureWork> future;
  };

  template <class Attempt> bool try_borrow(Attempt &attempt, bool is_last) {
    ++borrowers_;
    try {
      attempt();
      return true;
    } catch (const OutOfMemory &) {
      --borrowers_;
      if (is_last)
        throw;
      return false;
    } catch (...) {
      --borrowers_;
      throw;
    }
  }
  void retry(const std::function<bool(bool is_last)> &attempt);
  void recycle();
  bool expects_memory();

  Memory &memory_;
  Queues &queues_;
  Collector &collector_;
  std::atomic<std::size_t> borrowers_{0};
  /// Held during a retry, so that threads that wait for memory do not take one another for borrowers.
  std::mutex retrying_;
  std::mutex mutex_;
  std::deque<HeldBlock> held_;               // oldest first; guarded by mutex_
  std::atomic<bool> has_held_blocks_{false}; // changed under mutex_
};

} // namespace ferry
