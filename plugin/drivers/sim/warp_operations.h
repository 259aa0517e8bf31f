#pragma once

#include "plugin/drivers/sim/gpu_thread.h"

#include <bit>

namespace ferry::sim {

template <class Visit> void for_each_lane(u32 lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(static_cast<u32>(std::countr_zero(lanes)));
}

/// Sets the result of each of the `lanes`, which all wait in the same operation. `warp` is indexed by lane.
void carry_out_collective(GpuThread *const *warp, u32 lanes);

} // namespace ferry::sim
