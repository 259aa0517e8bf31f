#pragma once

#include "plugin/drivers/driver.h"
#include "support/range_map.h"
#include "support/waiting.h"

#include <functional>
#include <mutex>

namespace ferry {

/// The host pages that kernels can reach at their own addresses. Thread-safe.
class Registrations {
public:
  enum class State : std::uint8_t { absent, registered, refused };

  explicit Registrations(Context &context) : context_(context) {}

  /// The state of the first byte that is not registered.
  State state_of(Range range);

  struct Pages {
    Range range;
    bool is_writable = true;
    /// If not, they count as refused. So `remove` reports them once their protection changes.
    bool is_readable = true;
  };
  /// Registers what `list` gives, which lies within `bounds`. It is called at a time from which on a `remove`
  /// takes effect, so it must check that the memory still exists. Returns false if the driver refuses any.
  bool add(Range bounds, const std::function<std::vector<Pages>()> &list);

  /// Drops each registration that has any of these addresses, and returns their ranges. The driver's threads
  /// come here too, so it waits for nothing unless there is such a registration.
  std::vector<Range> remove(Range range);

private:
  /// Another library has registered `borrowed` pages, and will release them.
  enum class Entry : std::uint8_t { own, borrowed, refused };

  Range first_gap(Range range);
  bool pin(Range range, bool is_writable);
  void note(Range range, Entry entry);

  Context &context_;
  /// Held across the driver's calls. Taken before `lock_`.
  std::mutex changing_;
  SpinLock lock_;
  RangeMap<Entry> entries_; // guarded by lock_
  /// The bounds of the `add` that is under way.
  Range adding_; // guarded by lock_
};

} // namespace ferry
