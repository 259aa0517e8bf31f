// Loops whose threads ask for one chunk after another: dynamic, guided, runtime, auto, and all ordered ones.
#include "runtime/gpu/barrier.h"
#include "runtime/gpu/schedule.h"

namespace ferry::device {

/// Atomic: the next chunk to take, and, in an ordered loop, the chunk whose ordered regions may run. Thread 0
/// resets them between two barriers.
FERRY_TEAM_VARIABLE u64 loop_next_chunk;
FERRY_TEAM_VARIABLE u64 loop_turn;

namespace {

/// Guided loops are scheduled as dynamic: a team has too many threads to gain from larger first chunks.
FERRY_INLINE void begin_loop(u32 schedule, u64 first, u64 count, i64 asked_chunk) {
  const bool is_ordered = schedule >= static_chunked + ordered_offset;
  if (is_ordered)
    schedule -= ordered_offset;
  if (schedule == from_icv) {
    asked_chunk = icvs().chunk;
    schedule = icvs().kind != Icvs::static_kind ? dynamic_chunked
               : asked_chunk != 0               ? static_chunked
                                                : static_blocked;
  }
  const Team team = Team::of_region();
  const auto distribution = count == 0                                     ? DynamicLoop::nothing
                            : team.size == 1 || schedule == static_blocked ? DynamicLoop::one_block_each
                            : schedule == dynamic_chunked || schedule == guided_chunked
                                ? DynamicLoop::first_come
                                : DynamicLoop::round_robin;
  // Every thread starts with the chunk of its own number, which keeps a warp's first accesses together.
  region().loop = {first,
                   count,
                   min<u64>(max(asked_chunk, i64{1}), count),
                   team.my_number(),
                   distribution,
                   is_ordered && team.size > 1,
                   true};
  if (distribution != DynamicLoop::first_come && !region().loop.is_ordered)
    return;

  // If the previous loop had `nowait`, other threads may still be taking its chunks.
  team.barrier();
  if (team.my_number() == 0) {
    loop_next_chunk = team.size;
    loop_turn = 0;
  }
  team.barrier();
}

FERRY_INLINE void wait_for_turn() {
  const DynamicLoop &loop = region().loop;
  if (!loop.is_ordered)
    return;
  wait_until([chunk = loop.chunk] { return peek(generic_pointer(&loop_turn)) == chunk; });
  block_fence();
}

/// The thread's next chunk; empty once there is none left.
FERRY_INLINE Share<u64> next_chunk() {
  DynamicLoop &loop = region().loop;
  if (loop.distribution == DynamicLoop::nothing)
    return {};
  if (!loop.is_new) {
    if (loop.is_ordered) {
      wait_for_turn();
      poke(generic_pointer(&loop_turn), loop.chunk + 1);
    }
    if (loop.distribution == DynamicLoop::one_block_each)
      return {};
    loop.chunk = loop.distribution == DynamicLoop::round_robin
                     ? loop.chunk + team_size()
                     : fetch_add(generic_pointer(&loop_next_chunk), u64{1});
  }
  loop.is_new = false;
  if (loop.distribution == DynamicLoop::one_block_each)
    return even_share(loop.count, loop.chunk, team_size());
  const u64 offset = loop.chunk * loop.chunk_size;
  if (offset >= loop.count)
    return {};
  return {offset, min(loop.chunk_size, loop.count - offset)};
}

template <class Counter, class Step>
FERRY_INLINE i32 hand_out(i32 *is_last, Counter *lower, Counter *upper, Step *stride) {
  const auto [offset, size] = next_chunk();
  if (size == 0)
    return 0;
  const DynamicLoop &loop = region().loop;
  *is_last = offset + size == loop.count ? 1 : 0;
  *lower = static_cast<Counter>(loop.first + offset);
  *upper = static_cast<Counter>(loop.first + offset + size - 1);
  *stride = 1;
  return 1;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_DISPATCH(suffix, Counter, Step)                                                                \
  FERRY_HOT_ENTRY void __kmpc_dispatch_init_##suffix(Location *, i32, i32 schedule, Counter lower,           \
                                                     Counter upper, Step, Step chunk) {                      \
    begin_loop(plain_schedule(schedule), lower, upper < lower ? 0 : static_cast<u64>(upper) - lower + 1,     \
               chunk);                                                                                       \
  }                                                                                                          \
  FERRY_HOT_ENTRY i32 __kmpc_dispatch_next_##suffix(Location *, i32, i32 *last, Counter *lower,              \
                                                    Counter *upper, Step *stride) {                          \
    return hand_out(last, lower, upper, stride);                                                             \
  }                                                                                                          \
  FERRY_HOT_ENTRY void __kmpc_dispatch_fini_##suffix(Location *, i32) {}
// NOLINTEND(bugprone-macro-parentheses)
FERRY_FOR_EACH_COUNTER(FERRY_DISPATCH)

FERRY_HOT_ENTRY void __kmpc_dispatch_deinit(Location *, i32) {}
// A thread lets the next chunk's ordered regions run only when its own chunk ends.
FERRY_HOT_ENTRY void __kmpc_ordered(Location *, i32) { wait_for_turn(); }
FERRY_HOT_ENTRY void __kmpc_end_ordered(Location *, i32) {}

} // namespace ferry::device
