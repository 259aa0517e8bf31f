// Barriers, and the constructs that pick one thread.
#include "runtime/gpu/barrier.h"
#include "runtime/gpu/heap_variables.h"

namespace ferry::device {

/// Written by the thread that has run a `single`, and read by the others between two barriers.
FERRY_TEAM_VARIABLE u64 copyprivate_values;

[[gnu::noinline]] void partial_warp_barrier(u64 *count, u32 team_size) {
  block_fence();
  const u64 complete = (fetch_add(count, u64{1}) / team_size + 1) * team_size;
  wait_until([=] { return peek(count) >= complete; });
  block_fence();
}

FERRY_UNIFORM_ENTRY void __kmpc_barrier(Location *, i32) { team_barrier(); }
FERRY_UNIFORM_ENTRY void __ferry_team_barrier() { team_barrier(); }
/// The passes put these between the sequential parts of an SPMD kernel and its parallel regions.
FERRY_HOT_ENTRY void __ferry_block_barrier() { block_barrier(); }
FERRY_HOT_ENTRY void __kmpc_flush(Location *) { device_fence(); }

// Cancellation is never activated on the device, as `omp_get_cancellation` says.
FERRY_UNIFORM_ENTRY i32 __kmpc_cancel(Location *, i32, i32) { return 0; }
FERRY_UNIFORM_ENTRY i32 __kmpc_cancellationpoint(Location *, i32, i32) { return 0; }
FERRY_UNIFORM_ENTRY i32 __kmpc_cancel_barrier(Location *, i32) {
  team_barrier();
  return 0;
}

FERRY_UNIFORM_ENTRY i32 __kmpc_masked(Location *, i32, i32 filter) {
  return thread_number() == static_cast<u32>(filter) ? 1 : 0;
}
FERRY_UNIFORM_ENTRY i32 __kmpc_master(Location *location, i32 thread) {
  return __kmpc_masked(location, thread, 0);
}
FERRY_UNIFORM_ENTRY i32 __kmpc_single(Location *location, i32 thread) {
  return __kmpc_masked(location, thread, 0);
}
FERRY_UNIFORM_ENTRY void __kmpc_end_masked(Location *, i32) {}
FERRY_UNIFORM_ENTRY void __kmpc_end_master(Location *, i32) {}
FERRY_UNIFORM_ENTRY void __kmpc_end_single(Location *, i32) {}

/// `list` has the addresses of the thread's variables, and `sizes` their sizes. `assign` copies between two
/// such lists. No thread can reach another's stack, so the source first copies its variables to the heap.
FERRY_HOT_ENTRY void __ferry_copyprivate(void **list, const u64 *sizes, u32 count,
                                         void (*assign)(void *, void *), i32 is_source) {
  if (team_size() == 1)
    return;
  constexpr u64 alignment = 256;
  void *const mark = __ferry_heap_mark();
  if (is_source != 0) {
    u64 total = round_up(count * sizeof(void *), alignment);
    u64 offset = total;
    for (u32 index = 0; index < count; ++index)
      total += round_up(sizes[index], alignment);
    auto **values = static_cast<void **>(__ferry_push_variable(total, alignment));
    for (u32 index = 0; index < count; offset += round_up(sizes[index++], alignment))
      values[index] = __builtin_memcpy(reinterpret_cast<u8 *>(values) + offset, list[index], sizes[index]);
    copyprivate_values = reinterpret_cast<u64>(values);
  }
  team_barrier();
  if (is_source == 0)
    assign(list, reinterpret_cast<void *>(copyprivate_values));
  team_barrier();
  __ferry_pop_variables(mark);
}

// Clang lets a warp's threads into a critical region one at a time, and uses these two to make the warp
// converge after each.
FERRY_HOT_ENTRY u64 __kmpc_warp_active_thread_mask() {
  u32 mask = 0;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}
FERRY_HOT_ENTRY void __kmpc_syncwarp(u64 mask) { __nvvm_bar_warp_sync(static_cast<u32>(mask)); }

} // namespace ferry::device
