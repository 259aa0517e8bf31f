// Statically scheduled loops, for which clang asks for bounds and a stride. Clang's loops count up from 0,
// and a pass makes each step stop at the counter's largest value, which is beyond every iteration.
#include "runtime/gpu/schedule.h"
#include "runtime/gpu/state.h"

namespace ferry::device {
namespace {

/// The whole loop's bounds on entry. On return, the caller's first chunk and the distance to its next.
template <class Counter, class Step> struct Bounds {
  using Size = __make_unsigned(Counter);

  i32 *runs_last;
  Counter *lower;
  Counter *upper;
  Step *stride;

  /// One less than the number of iterations.
  FERRY_INLINE Size span() const { return static_cast<Size>(*upper) - static_cast<Size>(*lower); }

  /// Leaves the caller at most one chunk: `size` iterations from `offset`, as far as they exist.
  FERRY_INLINE void keep_one(bool any, Size offset, Size size) const {
    const Size rest = any ? span() - offset + 1 : 0;
    *runs_last = any && size >= rest ? 1 : 0;
    *lower = any ? *lower + offset : *upper + 1;
    if (any)
      *upper = *lower + min(size, rest) - 1;
    // The stride reaches only to the end of the loop, since a longer one could overflow the counter.
    *stride = max(rest, Size{1});
  }

  /// Gives each thread or team one block, and makes their sizes as equal as possible.
  FERRY_INLINE void split_evenly(u32 number, u32 count) const {
    const Share<Size> share = even_share<Size>(span() + 1, number, count);
    keep_one(share.size != 0, share.offset, share.size);
  }

  FERRY_INLINE static Counter advance(Counter from, Size distance) {
    if constexpr (sizeof(Counter) == sizeof(u64))
      return from + distance;
    constexpr Size largest = __is_signed(Counter) ? static_cast<Size>(-1) / 2 : static_cast<Size>(-1);
    return min(static_cast<Size>(from), largest - distance) + distance;
  }

  /// Assigns chunks round-robin. The chunk must be so small that `count * chunk` cannot overflow.
  FERRY_INLINE void take_small_chunks(u32 number, u32 count, Size chunk) const {
    *runs_last = span() / chunk % count == number ? 1 : 0;
    *lower = advance(*lower, number * chunk);
    *upper = advance(*lower, chunk - 1);
    *stride = count * chunk;
  }

  FERRY_INLINE void take_chunks(u32 number, u32 count, Size chunk) const {
    const Size last_chunk = span() / chunk;
    if (last_chunk < count)
      keep_one(number <= last_chunk, number * chunk, chunk);
    else
      take_small_chunks(number, count, chunk);
  }
};

/// In a specialized form the upper bound is exclusive.
template <class Counter, class Step> FERRY_INLINE void take_own_iterations(Bounds<Counter, Step> bounds) {
  const auto [first, end, step] = state().iterations;
  *bounds.runs_last = first < end && (end - 1 - first) % step == 0 ? 1 : 0;
  *bounds.lower = first;
  *bounds.upper = end;
  *bounds.stride = step;
}

template <class Counter, class Step>
FERRY_INLINE void share_among_threads(Bounds<Counter, Step> bounds, i32 flags, Step chunk) {
  const u32 schedule = plain_schedule(flags);
  const u32 number = thread_number();
  const u32 count = team_size();
  if ((flags & pass_interface::specializable_loop) != 0 && __ferry_loop_form() != contract::LoopForm::general)
    take_own_iterations(bounds);
  else if (schedule != static_chunked && schedule != static_simd_chunked)
    bounds.split_evenly(number, count);
  else if (chunk <= 1)
    bounds.take_small_chunks(number, count, 1);
  else
    bounds.take_chunks(number, count, chunk);
}

/// Each chunk of a combined loop is a parallel region of its own, with its own reduction at the end.
template <class Counter, class Step> FERRY_INLINE void share_combined_loop(Bounds<Counter, Step> bounds) {
  // Neighbouring teams of a solo kernel are neighbouring threads.
  if (mode() == Mode::solo)
    return bounds.take_small_chunks(team_number(), team_count(), 1);
  const u32 threads = max_team_size();
  const u64 sweep = u64{grid_size()} * threads;
  const u64 span = bounds.span();
  u64 rounds = 1;
  if (state().reduction_scratch != nullptr) {
    // The threads of a reduction should combine their results once.
    rounds += bounds.span() / sweep;
  } else {
    // If a long loop has few teams, they sweep through it together, so that neighbouring iterations use the
    // cache at the same time.
    if (span >= contract::most_tile_rounds * sweep)
      return bounds.take_small_chunks(block_in_grid(), grid_size(), threads);
#pragma unroll
    for (u64 round = 1; round < contract::most_tile_rounds; ++round)
      rounds += span >= round * sweep ? 1 : 0;
  }
  // One tile for each team. Whole rounds of the team keep its memory accesses aligned.
  const u64 size = rounds * threads;
  const u64 offset = block_in_grid() * size;
  bounds.keep_one(offset <= span, offset, min(size, span + 1));
}

template <class Counter, class Step>
FERRY_INLINE void share_among_teams(Bounds<Counter, Step> bounds, i32 schedule, Step chunk) {
  const auto has = [schedule](pass_interface::DistributeFlag flag) { return (schedule & flag) != 0; };
  const u32 number = team_number();
  const u32 count = team_count();
  if (has(pass_interface::default_chunk)) {
    if (has(pass_interface::combined_loop))
      return share_combined_loop(bounds);
    return bounds.take_small_chunks(number, count, 1);
  }
  if (plain_schedule(schedule) == distribute_chunked)
    return bounds.take_chunks(number, count, max(chunk, Step{1}));
  if (has(pass_interface::steps_by_stride) && mode() == Mode::solo && block_size() > 1) {
    // These teams are the threads of a warp, whose accesses should be next to each other.
    const Counter last = *bounds.upper;
    bounds.take_small_chunks(number, count, 1);
    *bounds.upper = last;
    return;
  }
  bounds.split_evenly(number, count);
  if (has(pass_interface::steps_by_stride))
    *bounds.stride = 1;
}

/// Whether a team of a combined loop gets consecutive iterations, if each thread has this many.
FERRY_INLINE bool takes_tiles(u64 rounds) {
  return mode() != Mode::solo &&
         (rounds <= contract::most_tile_rounds || state().reduction_scratch != nullptr);
}

} // namespace

/// Gives each thread the same iterations as `share_combined_loop` and its chunks would, for the specialized
/// forms. The loop's last iteration is `span`.
FERRY_SETTER_ENTRY void __ferry_begin_combined_loop(u64 span) {
  using contract::LoopForm;
  const LoopForm form = __ferry_loop_form();
  constexpr u64 limit = u64{1} << 31U;
  const bool is_solo = mode() == Mode::solo;
  const u32 threads = is_solo ? 1 : block_size();
  const u64 wide_sweep = u64{team_count()} * threads;
  __ferry_loop_needs(pass_interface::Need::bounds, span < limit);
  __ferry_loop_needs(pass_interface::Need::bounds, span + wide_sweep < limit);
  __ferry_loop_needs(pass_interface::Need::bounds, span < (form == LoopForm::single ? wide_sweep : limit));
  if (form == LoopForm::general)
    return;

  const u32 sweep = team_count() * threads;
  const u32 count = static_cast<u32>(span) + 1;
  const u32 rounds = form == LoopForm::single ? 1 : static_cast<u32>(span) / sweep + 1;
  const bool has_tile = takes_tiles(rounds);
  const u32 size = has_tile ? rounds * threads : threads;
  // Signed arithmetic tells the optimiser that these are below the limit.
  const u32 start = static_cast<i32>(team_number()) * static_cast<i32>(size);
  state().iterations = {
      static_cast<u32>(static_cast<i32>(start) + static_cast<i32>(is_solo ? 0 : thread_in_block())),
      has_tile && form != LoopForm::single ? min(start + size, count) : count, has_tile ? threads : sweep};
}

/// The same for any form, called in the loop's parallel region. The result is three numbers: a thread's first
/// iteration, the exclusive end of its iterations, and its step. The caller reads them from `wide` in the
/// general form, and from `narrow` in the others.
FERRY_HOT_ENTRY void __ferry_share_combined_loop(u64 count, u64 *wide, Iterations *narrow) {
  __ferry_begin_combined_loop(count - 1);
  const bool is_general = __ferry_loop_form() == contract::LoopForm::general;
  *narrow = is_general ? Iterations{} : state().iterations;
  const u64 threads = team_size();
  const u64 sweep = threads * team_count();
  const u64 rounds = (count + sweep - 1) / sweep;
  const bool has_tile = takes_tiles(rounds);
  const u64 size = has_tile ? rounds * threads : threads;
  const u64 start = team_number() * size;
  wide[0] = start + thread_number();
  wide[1] = has_tile ? min(start + size, count) : count;
  wide[2] = has_tile ? threads : sweep;
}

FERRY_UNIFORM_ENTRY u32 __ferry_loop_thread() { return thread_number(); }
FERRY_UNIFORM_ENTRY u32 __ferry_loop_thread_count() { return team_size(); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_STATIC_INIT(suffix, Counter, Step)                                                             \
  FERRY_UNIFORM_ENTRY void __kmpc_for_static_init_##suffix(Location *, i32, i32 schedule, i32 *last,         \
                                                           Counter *lower, Counter *upper, Step *stride,     \
                                                           Step, Step chunk) {                               \
    share_among_threads<Counter, Step>({last, lower, upper, stride}, schedule, chunk);                       \
  }                                                                                                          \
  FERRY_UNIFORM_ENTRY void __kmpc_distribute_static_init_##suffix(Location *, i32, i32 schedule, i32 *last,  \
                                                                  Counter *lower, Counter *upper,            \
                                                                  Step *stride, Step, Step chunk) {          \
    share_among_teams<Counter, Step>({last, lower, upper, stride}, schedule, chunk);                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_FOR_EACH_COUNTER(FERRY_STATIC_INIT)

FERRY_UNIFORM_ENTRY void __kmpc_for_static_fini(Location *, i32) {}
FERRY_UNIFORM_ENTRY void __kmpc_distribute_static_fini(Location *, i32) {}

} // namespace ferry::device
