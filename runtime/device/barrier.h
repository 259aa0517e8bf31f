#pragma once

#include "runtime/device/state.h"

namespace ferry::device {

/// The hardware counts whole warps, and would wait for the threads of the last one that are not in the team.
void partial_warp_barrier(u32 team_size);

/// Waits for the threads of the innermost parallel region.
FERRY_INLINE void team_barrier(State state) {
  if (!state.shares_region()) return;
  const u32 size = state.team_size();
  // Barrier 0 is where the threads outside the team wait.
  if (!state.has(State::narrow) || size % warp_size == 0 || size == max_team_size())
    __nvvm_barrier_sync_cnt(1, divide_up(size, warp_size) * warp_size);
  else if (size > 1)
    partial_warp_barrier(size);
  // Nothing has changed it, but the optimiser forgets all of memory at a barrier.
  state.store();
}

} // namespace ferry::device
