#pragma once

#include "runtime/gpu/state.h"

namespace ferry::device {

/// Atomic: how often threads have arrived at `partial_warp_barrier` since their region began.
FERRY_TEAM_VARIABLE u64 barrier_count;
/// Written by thread 0, and read by the others between two barriers.
FERRY_TEAM_VARIABLE u64 broadcast;

/// A software barrier, for a team that ends in the middle of a warp. A hardware barrier counts whole warps,
/// and would wait for the threads of the last warp that are not in the team.
void partial_warp_barrier(u64 *count, u32 team_size);

/// The threads that take part in a wait or a reduction: the first `size` of the block, or the caller alone.
struct Team {
  u32 size;
  bool splits_warp;

  FERRY_INLINE static Team of_region() { return {team_size(), region().splits_warp}; }

  FERRY_INLINE u32 my_number() const { return size > 1 ? thread_in_block() : 0; }

  FERRY_INLINE void barrier() const {
    if (size == 1)
      return;
    // Barrier 0 is where the threads outside the team wait.
    if (splits_warp)
      partial_warp_barrier(generic_pointer(&barrier_count), size);
    else
      __nvvm_barrier_sync_cnt(1, round_up(size, warp_size));
  }

  /// Gives all the threads the value that the first has.
  FERRY_INLINE u64 from_first(u64 value) const {
    if (size == 1)
      return value;
    barrier();
    if (thread_in_block() == 0)
      broadcast = value;
    barrier();
    return broadcast;
  }
};

/// Waits for the threads of the innermost parallel region.
FERRY_INLINE void team_barrier() { Team::of_region().barrier(); }

} // namespace ferry::device
