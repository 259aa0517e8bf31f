// Reductions. The compiler supplies functions that move and combine a thread's *list* of partial results,
// whatever their types; the runtime decides who combines with whom. That order depends on the grid alone,
// never on timing, so floating-point results have the same bits in every run.
#include "runtime/device/barrier.h"

namespace ferry::device {
namespace {

/// Fetches the list of the lane `offset` above. With algorithm 1, lanes below `offset` combine it with their
/// own, and the others replace their own with it.
using ShuffleList = void (*)(void *list, i16 lane, i16 offset, i16 algorithm);
/// Called by the whole team: thread w gets the list of the first thread of warp w.
using GatherWarps = void (*)(void *list, i32 warps);
/// Between a list and a slot of the partial results in device memory.
using SlotFunction = void (*)(void *slots, i32 slot, void *list);

struct Lists {
  void *mine;
  ShuffleList shuffle;
  GatherWarps gather;

  /// Called by the whole team. Leaves thread 0 with the combined lists of the first `count` threads.
  FERRY_INLINE void combine(u32 count) const {
    const u32 lane = thread_in_block() % warp_size, warp_start = thread_in_block() - lane;
    combine_lanes(lane, count > warp_start ? min(count - warp_start, warp_size) : 0);
    if (count <= warp_size) return;
    const u32 warps = divide_up(count, warp_size);
    gather(mine, static_cast<i32>(warps));
    if (warp_start == 0) combine_lanes(lane, warps);
  }

  /// Each step folds the upper half onto the lower; an odd one out moves down to stay next to them.
  FERRY_INLINE void combine_lanes(u32 lane, u32 count) const {
#pragma nounroll
    for (; count > 1; count -= count / 2)
      shuffle(mine, static_cast<i16>(lane), static_cast<i16>(count / 2), 1);
  }
};

FERRY_INLINE i32 shuffle_down(i32 value, i16 offset) {
  const u32 lanes = State::current().team_size() - (thread_in_block() & ~(warp_size - 1));
  const u32 mask = lanes >= warp_size ? ~0U : (1U << lanes) - 1;
  return __nvvm_shfl_sync_down_i32(mask, value, offset, warp_size - 1);
}

/// Gives the value that thread 0 has to all the threads that `barrier` waits for.
template <class Barrier> FERRY_INLINE bool share_from_first(bool value, Barrier barrier) {
  barrier();
  if (thread_in_block() == 0) broadcast = value ? 1 : 0;
  barrier();
  return broadcast != 0;
}

/// Blocks leave their lists in slots, in groups. The last block of a group to finish combines the group's
/// slots, and the last group to finish combines the groups'. Nobody waits for another block. Returns true,
/// to the whole team, in the block whose thread 0 ends up with the total.
FERRY_INLINE bool combine_blocks(State team, Lists lists, SlotFunction save, SlotFunction load,
                                 SlotFunction absorb) {
  auto &scratch = *reinterpret_cast<contract::ReductionScratch *>(reduction_scratch);
  void *slots = &scratch + 1;
  const u32 thread = team.thread_number(), threads = team.team_size();
  constexpr u32 slots_per_thread = 32;
  const u32 group_size =
      max(slots_per_thread * threads, divide_up(grid_size(), contract::ReductionScratch::max_groups));

  u32 my_slot = block_in_grid(), first = my_slot - my_slot % group_size, step = 1;
  u32 count = min(group_size, grid_size() - first);
  u32 *finished = &scratch.finished_blocks[my_slot / group_size];
#pragma nounroll
  for (;;) {
    if (count > 1) {
      bool is_last = false;
      if (thread == 0) {
        save(slots, static_cast<i32>(my_slot), lists.mine);
        device_fence();
        is_last = arrive(finished, count);
      }
      if (team.shares_region())
        is_last = share_from_first(is_last, [=]() __attribute__((always_inline)) { team_barrier(team); });
      if (!is_last) return false;
      device_fence();
      if (thread < count) load(slots, static_cast<i32>(first + thread * step), lists.mine);
      const auto take = [&](u32 index) __attribute__((always_inline)) {
        absorb(slots, static_cast<i32>(first + index * step), lists.mine);
      };
      // Four at a time, so that their loads are in flight together.
      u32 index = thread + threads;
      for (; index + 3 * threads < count; index += 4 * threads)
        take(index), take(index + threads), take(index + 2 * threads), take(index + 3 * threads);
      for (; index < count; index += threads) take(index);
      if (threads > 1) lists.combine(min(count, threads));
    }
    if (step != 1 || grid_size() <= group_size) return true;
    my_slot = first;
    first = 0;
    step = group_size;
    count = divide_up(grid_size(), group_size);
    finished = &scratch.finished_groups;
  }
}

} // namespace

FERRY_HOT_ENTRY i32 __kmpc_shuffle_int32(i32 value, i16 offset, i16) { return shuffle_down(value, offset); }

FERRY_HOT_ENTRY i64 __kmpc_shuffle_int64(i64 value, i16 offset, i16) {
  return by_halves(value, [=](i32 half) { return shuffle_down(half, offset); });
}

/// Both reductions return 1 to the thread that is to add its list to the original variables.
FERRY_HOT_ENTRY i32 __kmpc_nvptx_parallel_reduce_nowait_v2(Location *, u64, void *list, ShuffleList shuffle,
                                                           GatherWarps gather) {
  const State state = State::current();
  if (!state.shares_region()) return 1;
  Lists{list, shuffle, gather}.combine(state.team_size());
  return thread_in_block() == 0 ? 1 : 0;
}

FERRY_HOT_ENTRY i32 __kmpc_nvptx_teams_reduce_nowait_v2(Location *, void *, u32, u64, void *list,
                                                        ShuffleList shuffle, GatherWarps gather,
                                                        SlotFunction save, SlotFunction, SlotFunction load,
                                                        SlotFunction absorb) {
  const State state = State::current();
  const Lists lists{list, shuffle, gather};
  const State whole_block = State().with_stack_used(state.stack_used()).deeper().with(State::in_team);
  // Where every thread has a list of its own, they all help. Flang calls this inside its parallel region.
  const bool all_help = state.level() == 0 && (mode() == Mode::spmd || mode() == Mode::solo);
  const State team = all_help ? whole_block : state;
  team.store();
  if (mode() == Mode::solo) lists.combine(block_size());

  // In a guarded kernel the threads share one list, and must all take the same way afterwards. Without a
  // parallel region all but the first have exited, which only the block's own barrier allows for.
  const bool guarded = mode() == Mode::guarded && state.level() == 0;
  if (guarded) block_barrier();
  const bool has_total =
      (!guarded || thread_in_block() == 0) && combine_blocks(team, lists, save, load, absorb);
  state.store();
  if (guarded) return share_from_first(has_total, block_barrier) ? 1 : 0;
  return has_total && team.thread_number() == 0 ? 1 : 0;
}

/// The runtime finds the slots through the kernel's hidden argument instead.
FERRY_HOT_ENTRY void *__kmpc_reduction_get_fixed_buffer() { return nullptr; }

} // namespace ferry::device
