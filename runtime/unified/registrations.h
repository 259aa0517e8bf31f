#pragma once

#include "plugin/drivers/driver.h"
#include "support/base/range_map.h"
#include "support/sync/waiting.h"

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
  /// Whether any byte is absent.
  bool has_gap(Range range) { return first_gap(range).size != 0; }

  struct Pages {
    Range range;
    bool is_writable = true;
    /// Unreadable pages count as refused, so that `remove` reports them once their protection changes.
    bool is_readable = true;
  };
  /// Registers the pages that `list` returns, which lie within `bounds`. A concurrent `remove` is noticed
  /// only from the call of `list` on, so `list` must check that the memory still exists. Returns false if the
  /// driver refuses any of the pages.
  bool add(Range bounds, const std::function<std::vector<Pages>()> &list);

  /// Drops each registration that overlaps the range, and returns their ranges. The driver's own threads call
  /// this too, so it waits only if the range overlaps a registration or an `add` that is under way.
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
