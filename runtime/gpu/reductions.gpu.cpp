// Reductions of values that can move between threads as bytes. The order in which the runtime combines them
// depends on the grid alone, never on timing, so floating-point results have the same bits in every run.
#include "runtime/gpu/barrier.h"

namespace ferry::device {

constexpr u32 gathered_words = 4;
/// Written by each warp's first thread, and read by the first warp between two barriers.
FERRY_TEAM_VARIABLE u32 warp_results[gathered_words][warp_size]; // NOLINT(modernize-avoid-c-arrays)

namespace {

constexpr u32 whole_warp = ~0U;

/// The mask of the lanes of the caller's warp that are in the team.
FERRY_INLINE u32 lanes_of(Team team) {
  const u32 lanes = team.size - (thread_in_block() & ~(warp_size - 1));
  return lanes >= warp_size ? whole_warp : (1U << lanes) - 1;
}

FERRY_INLINE i32 shuffle_down(u32 mask, i32 value, i16 offset) {
  return __nvvm_shfl_sync_down_i32(mask, value, offset, warp_size - 1);
}

/// The first steps are written out, so that a short value is in registers as soon as `count` is a constant.
template <u32 Written, class Step> FERRY_INLINE void repeat(u32 count, Step step) {
#pragma unroll
  for (u32 index = 0; index < Written; ++index)
    if (index < count)
      step(index);
#pragma nounroll
  for (u32 index = Written; index < count; ++index)
    step(index);
}

/// A thread's partial results. A pass has packed them into `words` words.
struct PackedResults {
  static constexpr u32 words_in_registers = 16;
  using Word [[gnu::may_alias]] = u32;

  Word *mine;
  Word *other;
  u32 words;
  void (*combine)(void *mine, void *other);

  template <class Step> FERRY_INLINE void for_each_word(Step step) const {
    repeat<words_in_registers>(words, step);
  }
  FERRY_INLINE void copy(Word *to, const Word *from) const {
    for_each_word([=](u32 word) __attribute__((always_inline)) { to[word] = from[word]; });
  }
  FERRY_INLINE Word *slot(void *slots, u32 number) const {
    return static_cast<Word *>(slots) + u64{number} * words;
  }

  /// Fetches the results of the lane `offset` above. Lanes below `offset` combine them with their own, and
  /// the others replace their own with them.
  FERRY_INLINE void shuffle(u32 mask, u32 lane, u32 offset) const {
    for_each_word([&](u32 word) __attribute__((always_inline)) {
      other[word] = shuffle_down(mask, mine[word], offset);
    });
    if (lane < offset)
      combine(mine, other);
    else
      copy(mine, other);
  }

  /// Called by the whole team: thread w gets the results of the first thread of warp w.
  FERRY_INLINE void gather(Team team, u32 warps) const {
    const u32 thread = thread_in_block();
    repeat<words_in_registers / gathered_words>(
        divide_up(words, gathered_words), [&](u32 round) __attribute__((always_inline)) {
          const u32 first = round * gathered_words;
          const u32 count = min(words - first, gathered_words);
          team.barrier();
#pragma unroll
          for (u32 word = 0; word < gathered_words; ++word)
            if (word < count && thread % warp_size == 0)
              warp_results[word][thread / warp_size] = mine[first + word];
          team.barrier();
#pragma unroll
          for (u32 word = 0; word < gathered_words; ++word)
            if (word < count && thread < warps)
              mine[first + word] = warp_results[word][thread];
        });
  }

  FERRY_INLINE void save(void *slots, u32 number) const { copy(slot(slots, number), mine); }
  FERRY_INLINE void load(void *slots, u32 number) const { copy(mine, slot(slots, number)); }
  FERRY_INLINE void absorb(void *slots, u32 number) const {
    copy(other, slot(slots, number));
    combine(mine, other);
  }
};

/// Each step combines the upper half of the lanes into the lower. If their count is odd, the last lane's
/// results move down next to the combined ones.
FERRY_INLINE void combine_lanes(Team team, PackedResults results, u32 lane, u32 count, u32 copies = 1) {
#pragma nounroll
  for (; count > copies; count -= count / 2)
    results.shuffle(lanes_of(team), lane, count / 2);
}

/// Called by the whole team. Leaves thread 0 with the combined results of the first `count` threads. Of
/// `copies` consecutive threads with the same results one counts. If those are several, the warps are whole.
FERRY_INLINE void combine_threads(Team team, PackedResults results, u32 count, u32 copies = 1) {
  if (team.size == 1)
    return;
  const u32 lane = thread_in_block() % warp_size;
  const u32 warp_start = thread_in_block() - lane;
  combine_lanes(team, results, lane, count > warp_start ? min(count - warp_start, warp_size) : 0, copies);
  if (count <= warp_size)
    return;
  const u32 warps = divide_up(count, warp_size);
  results.gather(team, warps);
  if (warp_start == 0)
    combine_lanes(team, results, lane, warps);
}

/// Like `combine_threads` for all of a team, and in the same order. Where the team's size is a constant, the
/// steps are written out.
FERRY_INLINE void combine_team(Team team, PackedResults results) {
  const u32 size = __ferry_fixed_block_size();
  if (size == 0 || size % warp_size != 0 || team.size != size)
    return combine_threads(team, results, team.size);
  const auto combine_warp = [results](u32 count) __attribute__((always_inline)) {
    constexpr u32 most_steps = 5;
#pragma unroll
    for (u32 step = 0; step < most_steps; ++step, count -= count / 2)
      if (count > 1)
        results.shuffle(whole_warp, thread_in_block() % warp_size, count / 2);
  };
  combine_warp(warp_size);
  if (size == warp_size)
    return;
  results.gather(team, size / warp_size);
  if (thread_in_block() < warp_size)
    combine_warp(size / warp_size);
}

/// Each block leaves its first thread's results in a slot, and the slots form groups. The last block of a
/// group to finish combines the group's slots, and the last group to finish combines the groups' results, so
/// no block waits for another. Returns true, to the whole team, in the block whose thread 0 has the total.
FERRY_INLINE bool combine_blocks(Team team, PackedResults results) {
  contract::ReductionScratch &scratch = *state().reduction_scratch;
  void *slots = &scratch + 1;
  const u32 thread = team.my_number();
  const u32 threads = team.size;
  constexpr u32 slots_per_thread = 32;
  const u32 group_size =
      max(slots_per_thread * threads, divide_up(grid_size(), contract::ReductionScratch::max_groups));

  u32 my_slot = block_in_grid();
  u32 first = my_slot - my_slot % group_size;
  u32 step = 1;
  u32 count = min(group_size, grid_size() - first);
  u32 *finished = &scratch.finished_blocks[my_slot / group_size];
#pragma nounroll
  for (;;) {
    if (count > 1) {
      bool is_last = false;
      if (thread == 0) {
        results.save(slots, my_slot);
        device_fence();
        is_last = arrive(finished, count);
      }
      if (team.from_first(is_last ? 1 : 0) == 0)
        return false;
      device_fence();
      if (thread < count)
        results.load(slots, first + thread * step);
      const auto take = [&](u32 index)
                            __attribute__((always_inline)) { results.absorb(slots, first + index * step); };
      // Four at a time, so that their loads are in flight together.
      u32 index = thread + threads;
      for (; index + 3 * threads < count; index += 4 * threads) {
        take(index);
        take(index + threads);
        take(index + 2 * threads);
        take(index + 3 * threads);
      }
      for (; index < count; index += threads)
        take(index);
      combine_threads(team, results, min(count, threads));
    }
    if (step != 1 || grid_size() <= group_size)
      return true;
    my_slot = first;
    first = 0;
    step = group_size;
    count = divide_up(grid_size(), group_size);
    finished = &scratch.finished_groups;
  }
}

} // namespace

/// Returns true to the thread that is to add its results to the original variables.
FERRY_HOT_ENTRY bool __ferry_reduce_region(u32 *mine, u32 *other, u32 words,
                                           void (*combine)(void *, void *)) {
  combine_team(Team::of_region(), {mine, other, words, combine});
  return thread_number() == 0;
}

/// The same for a league. All the threads of a team get the same answer, and the first has the results.
FERRY_HOT_ENTRY bool __ferry_reduce_league(u32 *mine, u32 *other, u32 words,
                                           void (*combine)(void *, void *)) {
  const Team block{mode() == Mode::generic ? 1 : block_size(), false};
  const PackedResults results{mine, other, words, combine};
  if (mode() != Mode::solo)
    return combine_blocks(block, results);
  // In a solo kernel a block has several teams, each with results of its own.
  if (state().lanes < block.size)
    combine_threads(block, results, block.size, state().lanes);
  return combine_blocks(block, results) && thread_in_block() == 0;
}

/// Whether this thread is the one that has effects in its team's sequential part.
FERRY_HOT_ENTRY bool __ferry_leads_team() { return mode() != Mode::spmd || thread_in_block() == 0; }

/// The runtime finds the slots through the kernel's hidden argument instead.
FERRY_UNIFORM_ENTRY void *__kmpc_reduction_get_fixed_buffer() { return nullptr; }

} // namespace ferry::device
