#pragma once

#include "plugin/drivers/driver.h"
#include "support/base/range_map.h"

#include <mutex>

namespace ferry {

/// The ranges of its own memory that the program has asked to have pinned. Requests nest. Thread-safe.
class Pins {
public:
  explicit Pins(Context &context) : context_(context) {}

  /// Throws if the range cannot be pinned, or extends one that is.
  void pin(Range range);
  /// Undoes one `pin` of the range around `address`. Throws if there is none.
  void unpin(Address address);
  bool covers(Address address);

private:
  struct Pin {
    std::size_t requests = 0;
    /// It was pinned already, by someone else, who will also unpin it.
    bool borrowed = false;
  };

  Context &context_;
  std::mutex mutex_;
  RangeMap<Pin> pins_; // guarded by mutex_
};

} // namespace ferry
