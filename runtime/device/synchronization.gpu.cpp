// Barriers, and the constructs that pick one thread.
#include "runtime/device/barrier.h"

namespace ferry::device {

[[gnu::noinline]] void partial_warp_barrier(u32 team_size) {
  u64 *arrivals = generic_pointer(&barrier_arrivals);
  block_fence();
  const u64 complete = (fetch_add(arrivals, u64{1}) / team_size + 1) * team_size;
  while (peek(arrivals) < complete) relax();
  block_fence();
}

FERRY_HOT_ENTRY void __kmpc_barrier(Location *, i32) { team_barrier(State::current()); }
/// Not the aligned barrier: the optimiser copies this call into both arms of the guard before it.
FERRY_KEPT_ENTRY void __kmpc_barrier_simple_spmd(Location *, i32) {
  block_barrier();
  // Guards are only in a kernel's sequential part. This tells the optimiser so, at no cost.
  if (mode() == Mode::guarded) State().store();
}
FERRY_KEPT_ENTRY void __kmpc_barrier_simple_generic(Location *, i32) { block_barrier(); }
FERRY_HOT_ENTRY void __kmpc_flush(Location *) { device_fence(); }

// Cancellation is never activated on the device, as `omp_get_cancellation` says.
FERRY_HOT_ENTRY i32 __kmpc_cancel(Location *, i32, i32) { return 0; }
FERRY_HOT_ENTRY i32 __kmpc_cancellationpoint(Location *, i32, i32) { return 0; }
FERRY_HOT_ENTRY i32 __kmpc_cancel_barrier(Location *, i32) { return team_barrier(State::current()), 0; }

FERRY_HOT_ENTRY i32 __kmpc_masked(Location *, i32, i32 filter) {
  return State::current().thread_number() == static_cast<u32>(filter) ? 1 : 0;
}
FERRY_HOT_ENTRY i32 __kmpc_master(Location *location, i32 thread) {
  return __kmpc_masked(location, thread, 0);
}
FERRY_HOT_ENTRY i32 __kmpc_single(Location *location, i32 thread) {
  return __kmpc_masked(location, thread, 0);
}
FERRY_HOT_ENTRY void __kmpc_end_masked(Location *, i32) {}
FERRY_HOT_ENTRY void __kmpc_end_master(Location *, i32) {}
FERRY_HOT_ENTRY void __kmpc_end_single(Location *, i32) {}

// Clang lets a warp's threads into a critical region one at a time, and gathers them in between with these.
FERRY_HOT_ENTRY u64 __kmpc_warp_active_thread_mask() {
  u32 mask = 0;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}
FERRY_HOT_ENTRY void __kmpc_syncwarp(u64 mask) { __nvvm_bar_warp_sync(static_cast<u32>(mask)); }

} // namespace ferry::device
