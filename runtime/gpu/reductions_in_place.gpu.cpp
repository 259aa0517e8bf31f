// Reductions whose values do not move between threads. A team combines large arrays element by element. An
// object that cannot be copied as bytes is added to the original by its owner, one owner after the other.
// Both follow the order of the threads and teams, so the result is the same in every run.
#include "runtime/gpu/barrier.h"
#include "runtime/gpu/fortran/descriptor.h"
#include "runtime/gpu/heap_variables.h"

namespace ferry::device {

/// The thread that may add to the original. Thread 0 resets it between two barriers.
FERRY_TEAM_VARIABLE u32 thread_in_turn;

namespace {

using CombineElements = void (*)(void *total, void *part);

/// The threads that go through a team's sequential part together.
FERRY_INLINE Team sequential_threads() { return {mode() == Mode::spmd ? block_size() : 1, false}; }

/// `original(index)` is the address of an element of the original.
template <class Original>
FERRY_INLINE void combine_threads_copies(Original original, u8 *mine, u64 count, u64 element_size,
                                         CombineElements combine) {
  const Team team = Team::of_region();
  const u64 distance = distance_between_copies(mine);
  u8 *const first_copy = mine - team.my_number() * distance;
  team.barrier();
  for (u64 index = team.my_number(); index < count; index += team.size) {
    void *const total = original(index);
    for (u32 thread = 0; thread < team.size; ++thread)
      combine(total, first_copy + thread * distance + index * element_size);
  }
  team.barrier();
}

template <class Original>
FERRY_INLINE void combine_teams_copy(Original original, u8 *mine, u64 count, u64 element_size,
                                     CombineElements combine) {
  const Team team = sequential_threads();
  for (u64 index = team.my_number(); index < count; index += team.size)
    combine(original(index), mine + index * element_size);
}

} // namespace

// Called by the whole team of a parallel region, with the copies of `__ferry_push_thread_copies`.

FERRY_HOT_ENTRY void __ferry_reduce_region_array(u8 *original, u8 *mine, u64 count, u64 element_size,
                                                 CombineElements combine) {
  combine_threads_copies([=](u64 index) { return original + index * element_size; }, mine, count,
                         element_size, combine);
}

FERRY_HOT_ENTRY void __ferry_reduce_region_descriptor(const Descriptor &original, u8 *mine,
                                                      CombineElements combine) {
  combine_threads_copies([&](u64 index) { return original.element(index); }, mine, original.count(),
                         original.element_size, combine);
}

// Called between `__ferry_begin_team_turn` and `__ferry_end_team_turn`.

FERRY_COLLECTIVE_ENTRY void __ferry_reduce_league_array(u8 *original, u8 *mine, u64 count, u64 element_size,
                                                        CombineElements combine) {
  combine_teams_copy([=](u64 index) { return original + index * element_size; }, mine, count, element_size,
                     combine);
}

FERRY_COLLECTIVE_ENTRY void __ferry_reduce_league_descriptor(const Descriptor &original, u8 *mine,
                                                             CombineElements combine) {
  combine_teams_copy([&](u64 index) { return original.element(index); }, mine, original.count(),
                     original.element_size, combine);
}

FERRY_HOT_ENTRY void __ferry_begin_thread_turn() {
  const Team team = Team::of_region();
  if (team.size == 1)
    return;
  team.barrier();
  if (team.my_number() == 0)
    thread_in_turn = 0;
  team.barrier();
  wait_until([] { return peek(generic_pointer(&thread_in_turn)) == thread_in_block(); });
  block_fence();
}

FERRY_HOT_ENTRY void __ferry_end_thread_turn() {
  if (team_size() == 1)
    return;
  block_fence();
  poke(generic_pointer(&thread_in_turn), thread_in_block() + 1);
}

/// A GPU starts blocks in order, so the team that this one waits for has started.
FERRY_HOT_ENTRY void __ferry_begin_team_turn() {
  wait_until([] { return peek(&state().reduction_scratch->team_in_turn) == team_number(); });
  device_fence();
}

FERRY_HOT_ENTRY void __ferry_end_team_turn() {
  device_fence();
  poke(&state().reduction_scratch->team_in_turn, (team_number() + 1) % team_count());
}

} // namespace ferry::device
