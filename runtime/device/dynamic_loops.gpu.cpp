// Loops whose threads ask for one chunk after another: dynamic, guided, runtime, auto, and all ordered ones.
#include "runtime/device/barrier.h"
#include "runtime/device/icvs.h"
#include "runtime/device/schedule.h"
#include "runtime/device/shared_stack.h"

namespace ferry::device {
namespace {

/// The bits of `loop_kind`.
constexpr u32 in_fixed_turns = 1, is_ordered = 2;

/// The first and last iteration, as bit patterns.
struct Chunk {
  u64 first, last;
};

/// Guided loops are dealt like dynamic ones: a team's threads are too many for larger first chunks to pay.
FERRY_INLINE void begin_loop(u32 schedule, Chunk whole, i64 asked_chunk) {
  const State state = State::current();
  if (state.team_size() == 1) {
    auto *kept = static_cast<Chunk *>(__kmpc_alloc_shared(sizeof(Chunk)));
    *kept = whole;
    lone_loops[thread_in_block()] = reinterpret_cast<u64>(kept);
    return State::current().with(State::loop_is_new).store();
  }

  const bool ordered = schedule >= static_chunked + ordered_offset;
  if (ordered) schedule -= ordered_offset;
  // After a `nowait` loop, others may still be taking its chunks.
  team_barrier(state);
  if (state.thread_number() == 0) {
    const u64 span = whole.last - whole.first;
    u64 chunk = max(asked_chunk, i64{1});
    if (schedule == from_icv) {
      const Icvs icvs = Icvs::current();
      chunk = max(u64{icvs.chunk}, u64{1});
      schedule = icvs.kind != Icvs::static_kind ? dynamic_chunked
                 : icvs.chunk != 0              ? static_chunked
                                                : static_blocked;
    }
    loop_first = whole.first;
    loop_span = span;
    loop_chunk = schedule == static_blocked ? span / state.team_size() + 1 : chunk;
    const bool fixed = schedule != dynamic_chunked && schedule != guided_chunked;
    loop_kind = (fixed ? in_fixed_turns : 0) | (ordered ? is_ordered : 0);
    // Every thread starts with the chunk of its own number, which keeps a warp's first accesses together.
    loop_next_chunk = state.team_size();
    loop_turn = 0;
  }
  team_barrier(state);
  state.with(State::loop_is_new).store();
}

/// `chunk` holds the thread's previous chunk, if it has had one. Returns false once there is none left.
FERRY_INLINE bool next_chunk(Chunk &chunk, i32 &is_last) {
  const State state = State::current();
  const bool is_new = state.has(State::loop_is_new);
  state.with(State::loop_is_new, false).store();
  if (state.team_size() == 1) {
    if (!is_new) return false;
    auto *kept = reinterpret_cast<Chunk *>(lone_loops[thread_in_block()]);
    chunk = *kept;
    is_last = 1;
    __kmpc_free_shared(kept, sizeof(Chunk));
    return true;
  }

  const u64 size = loop_chunk, span = loop_span;
  const u32 kind = loop_kind;
  u64 *turn = generic_pointer(&loop_turn);
  if (!is_new && (kind & is_ordered) != 0) {
    block_fence();
    fetch_add(turn, u64{1});
  }
  u64 index = state.thread_number();
  if (!is_new)
    index = (kind & in_fixed_turns) != 0 ? (chunk.first - loop_first) / size + state.team_size()
                                         : fetch_add(generic_pointer(&loop_next_chunk), u64{1});
  if (index > span / size) return false;
  // The chunks of an ordered loop run one after the other, so its ordered regions have nothing to wait for.
  if ((kind & is_ordered) != 0) {
    while (peek(turn) != index) relax();
    block_fence();
  }
  const u64 offset = index * size, last = offset + min(size - 1, span - offset);
  chunk = {loop_first + offset, loop_first + last};
  is_last = last == span ? 1 : 0;
  return true;
}

template <class Counter, class Step>
FERRY_INLINE i32 hand_out(i32 *is_last, Counter *lower, Counter *upper, Step *stride) {
  Chunk chunk{static_cast<u64>(*lower), 0};
  if (!next_chunk(chunk, *is_last)) return 0;
  *lower = static_cast<Counter>(chunk.first);
  *upper = static_cast<Counter>(chunk.last);
  *stride = 1;
  return 1;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_DISPATCH(suffix, Counter, Step)                                                                \
  FERRY_ENTRY void __kmpc_dispatch_init_##suffix(Location *, i32, i32 schedule, Counter lower,               \
                                                 Counter upper, Step, Step chunk) {                          \
    begin_loop(plain_schedule(schedule), {static_cast<u64>(lower), static_cast<u64>(upper)}, chunk);         \
  }                                                                                                          \
  FERRY_HOT_ENTRY i32 __kmpc_dispatch_next_##suffix(Location *, i32, i32 *last, Counter *lower,              \
                                                    Counter *upper, Step *stride) {                          \
    return hand_out(last, lower, upper, stride);                                                             \
  }                                                                                                          \
  FERRY_HOT_ENTRY void __kmpc_dispatch_fini_##suffix(Location *, i32) {}
// NOLINTEND(bugprone-macro-parentheses)
FERRY_FOR_EACH_COUNTER(FERRY_DISPATCH)

FERRY_HOT_ENTRY void __kmpc_dispatch_deinit(Location *, i32) {}
FERRY_HOT_ENTRY void __kmpc_ordered(Location *, i32) {}
FERRY_HOT_ENTRY void __kmpc_end_ordered(Location *, i32) {}

} // namespace ferry::device
