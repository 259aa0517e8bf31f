// Statically scheduled loops, for which clang asks for bounds and a stride. Its loops always count up by 1.
#include "runtime/device/default_chunk.h"
#include "runtime/device/schedule.h"
#include "runtime/device/state.h"

namespace ferry::device {
namespace {

/// The whole loop on the way in; the caller's first chunk, and the distance to its next, on the way out.
template <class Counter, class Step> struct Bounds {
  using Size = __make_unsigned(Counter);

  i32 *runs_last;
  Counter *lower, *upper;
  Step *stride;

  /// One less than the number of iterations.
  FERRY_INLINE Size span() const { return static_cast<Size>(*upper) - static_cast<Size>(*lower); }

  /// Leaves the caller at most one chunk: `size` iterations from `offset`, as far as they exist.
  FERRY_INLINE void keep_one(bool any, Size offset, Size size) const {
    const Size rest = any ? span() - offset + 1 : 0;
    *runs_last = any && size >= rest ? 1 : 0;
    *lower = any ? *lower + offset : *upper + 1;
    if (any) *upper = *lower + min(size, rest) - 1;
    // To the end of the loop and no further, which could overflow.
    *stride = max(rest, Size{1});
  }

  /// One block each, as equal as can be.
  FERRY_INLINE void split_evenly(u32 number, u32 count) const {
    const Size least = (span() + 1) / count, larger = (span() + 1) % count;
    const Size size = least + (number < larger ? 1 : 0);
    keep_one(size != 0, number * least + min(Size{number}, larger), size);
  }

  /// Whether the compiler's counter could wrap as it steps past the end of the loop by `step`.
  FERRY_INLINE bool could_overflow(u64 step) const {
    constexpr u64 largest = static_cast<Size>(-1) / 2;
    return sizeof(Counter) < sizeof(u64) && span() + 2 * step > largest;
  }

  /// Chunks in turn, where the products of `chunk` cannot overflow.
  FERRY_INLINE void deal_small(u32 number, u32 count, Size chunk) const {
    *runs_last = span() / chunk % count == number ? 1 : 0;
    *lower += number * chunk;
    *upper = *lower + chunk - 1;
    *stride = count * chunk;
  }

  FERRY_INLINE void deal(u32 number, u32 count, Size chunk) const {
    const Size last_chunk = span() / chunk;
    if (last_chunk < count)
      keep_one(number <= last_chunk, number * chunk, chunk);
    else
      deal_small(number, count, chunk);
  }
};

template <class Counter, class Step>
FERRY_INLINE void share_among_threads(Bounds<Counter, Step> bounds, u32 schedule, Step chunk) {
  const State state = State::current();
  const u32 number = state.thread_number(), count = state.team_size();
  if (schedule != static_chunked && schedule != static_simd_chunked)
    bounds.split_evenly(number, count);
  else if (chunk <= 1)
    bounds.deal_small(number, count, 1);
  else
    bounds.deal(number, count, chunk);
}

/// Each chunk of a combined loop is a parallel region of its own, with its own reduction at the end.
template <class Counter, class Step> FERRY_INLINE void share_combined_loop(Bounds<Counter, Step> bounds) {
  State::current().with(State::unjoined).store();
  const u32 threads = block_size();
  const u64 sweep = u64{grid_size()} * threads;
  const u64 span = bounds.span();
  u64 rounds = 1;
  if ((launch_style() & contract::style_reduces) != 0 || bounds.could_overflow(sweep)) {
    // The threads of a reduction should combine their results once.
    rounds += bounds.span() / sweep;
  } else {
    // A few teams for a long loop sweep through it together, so that neighbouring iterations meet in the
    // cache.
    if (span >= contract::most_tile_rounds * sweep)
      return bounds.deal_small(block_in_grid(), grid_size(), threads);
#pragma unroll
    for (u64 round = 1; round < contract::most_tile_rounds; ++round) rounds += span >= round * sweep ? 1 : 0;
  }
  // One tile for each team. Whole rounds of the team keep its memory accesses aligned.
  const u64 size = rounds * threads, offset = block_in_grid() * size;
  bounds.keep_one(offset <= span, offset, min(size, span + 1));
}

template <class Counter, class Step>
FERRY_INLINE void share_among_teams(Bounds<Counter, Step> bounds, u32 schedule, Step chunk) {
  const auto span = bounds.span();
  const Counter first = *bounds.lower;
  decltype(bounds.span()) last_in_chunk = span;
  const u64 size = max(chunk, Step{1});
  if (schedule == distribute_chunked && mode() == Mode::spmd &&
      provably(static_cast<u32>(chunk) == compilers_block_size())) {
    share_combined_loop(bounds);
  } else if (schedule != distribute_chunked ||
             (span / size >= team_count() && bounds.could_overflow(size * team_count()))) {
    // Chunks in turn would wrap the counter and never end, so such a loop gets blocks whatever it asked for.
    bounds.split_evenly(team_number(), team_count());
    last_in_chunk -= *bounds.lower - first;
  } else {
    bounds.deal(team_number(), team_count(), size);
    last_in_chunk %= size;
  }
  // Here each thread has its own copy of the team's lastprivate variables. Only the thread that the default
  // schedule gives the last iteration has the values to copy out.
  if (mode() == Mode::spmd && last_in_chunk % block_size() != thread_in_block()) *bounds.runs_last = 0;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_STATIC_INIT(suffix, Counter, Step)                                                             \
  FERRY_HOT_ENTRY void __kmpc_for_static_init_##suffix(Location *, i32, i32 schedule, i32 *last,             \
                                                       Counter *lower, Counter *upper, Step *stride, Step,   \
                                                       Step chunk) {                                         \
    share_among_threads<Counter, Step>({last, lower, upper, stride}, plain_schedule(schedule), chunk);       \
  }                                                                                                          \
  FERRY_HOT_ENTRY void __kmpc_distribute_static_init_##suffix(Location *, i32, i32 schedule, i32 *last,      \
                                                              Counter *lower, Counter *upper, Step *stride,  \
                                                              Step, Step chunk) {                            \
    share_among_teams<Counter, Step>({last, lower, upper, stride}, plain_schedule(schedule), chunk);         \
  }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_FOR_EACH_COUNTER(FERRY_STATIC_INIT)

FERRY_HOT_ENTRY void __kmpc_for_static_fini(Location *, i32) {}
// Nothing but the teams reduction follows a combined loop in its kernel, so `unjoined` can stay.
FERRY_HOT_ENTRY void __kmpc_distribute_static_fini(Location *, i32) {}

} // namespace ferry::device
