// Where a thread stands in OpenMP's nest of teams and parallel regions.
//
// Only the outermost parallel region has more than one thread. All that a thread needs to know then fits in
// one word, which only that thread reads and writes. So starting a kernel takes no barrier, and in a simple
// kernel the compiler forwards the word from store to load until none of it is left.
#pragma once

#include "runtime/device/variables.h"

namespace ferry::device {

using contract::Mode;

FERRY_INLINE u32 launch_style() { return dynamic_shared_size() % contract::style_modulus; }
FERRY_INLINE Mode mode() { return static_cast<Mode>(launch_style() & contract::style_mode_mask); }

/// In a generic kernel the last warp is the main thread's, and its other threads exit.
FERRY_INLINE u32 main_thread() { return (block_size() - 1) & ~(warp_size - 1); }
FERRY_INLINE u32 worker_count() { return block_size() > warp_size ? block_size() - warp_size : 0; }

FERRY_INLINE u32 max_team_size() {
  if (mode() == Mode::solo) return 1;
  return mode() == Mode::generic ? max(worker_count(), 1U) : block_size();
}

FERRY_INLINE u32 team_number() {
  return mode() == Mode::solo ? block_in_grid() * block_size() + thread_in_block() : block_in_grid();
}
FERRY_INLINE u32 team_count() { return mode() == Mode::solo ? grid_size() * block_size() : grid_size(); }

class State {
public:
  enum Flag : u32 {
    /// The outermost parallel region is run by the block's threads, each under its own number.
    in_team = 1U << 8U,
    /// That region has `narrow_team_size` threads, not as many as there can be.
    narrow = 1U << 9U,
    /// Parallel regions are the chunks of one combined loop, so no barrier need part them.
    unjoined = 1U << 10U,
    has_icvs = 1U << 11U,
    has_main_threads_icvs = 1U << 12U,
    /// A dynamically scheduled loop has begun, and this thread has not yet asked for a chunk.
    loop_is_new = 1U << 13U,
    in_explicit_task = 1U << 14U,
    in_final_task = 1U << 15U,
  };

  FERRY_INLINE explicit State(u32 word = 0) : word_(word) {}
  FERRY_INLINE static State current() { return State(thread_states[thread_in_block()]); }
  FERRY_INLINE void store() const { thread_states[thread_in_block()] = word_; }
  FERRY_INLINE u32 word() const { return word_; }

  FERRY_INLINE bool has(Flag flag) const { return (word_ & flag) != 0; }
  FERRY_INLINE State with(Flag flag, bool on = true) const {
    return State(on ? word_ | flag : word_ & ~flag);
  }

  /// The number of enclosing parallel regions; it stops counting at 255.
  FERRY_INLINE u32 level() const { return word_ & level_mask; }
  FERRY_INLINE State deeper() const {
    return State(word_ + (level() != level_mask ? 1 : 0)).with(in_explicit_task, false);
  }

  /// The bytes that this thread has taken from its part of the shared stack.
  FERRY_INLINE u32 stack_used() const { return word_ >> stack_shift; }
  FERRY_INLINE State with_stack_used(u32 bytes) const {
    return State((word_ & ((1U << stack_shift) - 1)) | bytes << stack_shift);
  }

  FERRY_INLINE u32 outermost_team_size() const {
    if (!has(in_team)) return 1;
    if (has(narrow)) return narrow_team_size;
    return mode() == Mode::generic ? worker_count() : block_size();
  }
  FERRY_INLINE bool shares_region() const { return level() == 1 && has(in_team); }
  FERRY_INLINE u32 thread_number() const { return shares_region() ? thread_in_block() : 0; }
  FERRY_INLINE u32 team_size() const { return level() == 1 ? outermost_team_size() : 1; }

private:
  static constexpr u32 level_mask = 0xff, stack_shift = 16;
  u32 word_;
};

} // namespace ferry::device
