// Parallel regions. The passes turn each into a function that calls its body between `__ferry_begin_region`
// and `__ferry_end_region`, and add the barriers around it.
#include "runtime/gpu/barrier.h"

namespace ferry::device {
namespace {

/// Waits for all the threads that a region can have, whether or not they are in its team.
FERRY_INLINE void all_threads_barrier() { __nvvm_barrier_sync_cnt(2, round_up(max_team_size(), warp_size)); }

} // namespace

/// Returns whether this thread runs the body. `threads` is -1 without a num_threads clause.
FERRY_HOT_ENTRY bool __ferry_begin_region(RegionState *outer, i32 condition, i32 threads, i32 is_strict) {
  RegionState &inner = region();
  *outer = inner;
  ++inner.level;
  inner.task.is_explicit = false;
  const bool is_outermost =
      inner.level == 1 && (mode() == Mode::spmd || (mode() == Mode::generic && !is_generic_main()));
  const u32 most = is_outermost ? max_team_size() : 1;
  if (is_strict != 0 && condition != 0 && threads > static_cast<i32>(most))
    fail("num_threads(strict: ...) asks for more threads than the team has");
  if (!is_outermost)
    return true;

  u32 wanted = threads > 0 ? threads : icvs().threads;
  if (condition == 0 || icvs().max_active_levels == 0)
    wanted = 1;
  inner.in_team = true;
  if (wanted >= max_block_size) {
    inner.outermost_size = most;
    return true;
  }
  inner.outermost_size = min(wanted, most);
  inner.splits_warp = wanted < most && wanted % warp_size != 0 && wanted > 1;
  if (inner.splits_warp) {
    all_threads_barrier();
    if (thread_in_block() == 0)
      barrier_count = 0;
    all_threads_barrier();
  }
  return thread_in_block() < wanted;
}

/// The same for a chunk of a combined loop, whose specialized forms count on all the threads of the block.
FERRY_HOT_ENTRY bool __ferry_begin_chunk(RegionState *outer, i32 condition, i32 threads, i32 is_strict) {
  if (mode() == Mode::solo)
    return __ferry_begin_region(outer, condition, threads, is_strict);
  RegionState &inner = region();
  const u32 wanted = threads > 0 ? threads : icvs().threads;
  __ferry_loop_needs(pass_interface::Need::team_size, mode() == Mode::spmd && inner.level == 0);
  __ferry_loop_needs(pass_interface::Need::team_size, condition != 0 && icvs().max_active_levels != 0);
  __ferry_loop_needs(pass_interface::Need::team_size,
                     is_strict != 0 ? wanted == block_size() : wanted >= block_size());
  if (__ferry_loop_form() == contract::LoopForm::general)
    return __ferry_begin_region(outer, condition, threads, is_strict);
  *outer = inner;
  inner.level = 1;
  inner.task.is_explicit = false;
  inner.in_team = true;
  inner.outermost_size = block_size();
  return true;
}

FERRY_HOT_ENTRY void __ferry_end_region(const RegionState *outer) { region() = *outer; }

FERRY_UNIFORM_ENTRY i32 __kmpc_global_thread_num(Location *) { return static_cast<i32>(thread_number()); }

// The host has sized the grid, and a GPU has no places to bind to.
FERRY_UNIFORM_ENTRY void __kmpc_push_num_teams(Location *, i32, i32, i32) {}
FERRY_UNIFORM_ENTRY void __kmpc_push_proc_bind(Location *, i32, i32) {}

} // namespace ferry::device
