#pragma once

#include "plugin/drivers/driver.h"
#include "support/sync/waiting.h"

namespace ferry {

/// Reuses events, which cost far more to create than to record. Thread-safe.
class EventPool {
public:
  struct Return {
    EventPool *pool;
    void operator()(Event *event) const { pool->take_back(event); }
  };
  /// Goes back to the pool when dropped, which must be before the pool is destroyed.
  using Loan = std::unique_ptr<Event, Return>;

  explicit EventPool(Context &context) : context_(context) {}

  /// An event, recorded at the current end of `stream`.
  Loan record(Stream &stream);

  /// How many events have been created.
  std::size_t size() const;

private:
  Event *take();
  void take_back(Event *event);

  Context &context_;
  mutable SpinLock lock_;
  std::vector<std::unique_ptr<Event>> all_; // guarded by lock_
  std::vector<Event *> idle_;               // guarded by lock_
};

} // namespace ferry
