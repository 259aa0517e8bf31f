#pragma once

#include "runtime/mapping/plan.h"
#include "support/base/range_map.h"
#include "support/sync/waiting.h"

namespace ferry {

/// Decides which managed memory to move ahead of its use, which is five times as quick as page faults are.
/// The driver does not say where a page is, so this goes by what constructs have named. Thread-safe.
class Migration {
public:
  using Moves = std::vector<Transfer>;

  struct Naming {
    ConstructKind kind;
    const MapItem &item;
    /// Empty for a pointer.
    Range range;
    Range allocation;
  };
  /// Adds a move, if one is likely to pay.
  void consider(const Naming &naming, Moves &moves);
  /// The allocation in this block has been freed.
  void forget(Range block);

private:
  struct History {
    /// The smallest range that holds all that has been moved to a device.
    Range moved;
    Clock::time_point last_named;
  };

  SpinLock lock_;
  RangeMap<History> allocations_; // guarded by lock_
};

} // namespace ferry
