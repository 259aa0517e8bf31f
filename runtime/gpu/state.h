// Where a thread stands in OpenMP's nest of teams, parallel regions and tasks.
//
// Only the outermost parallel region has more than one thread. Each thread keeps its own state, in the frame
// of its kernel, and a pass hands the address to the functions that need it. So the state takes no shared
// memory, and where those functions are inlined the optimiser folds it away.
#pragma once

#include "include/contract/images.h"
#include "include/contract/specialization.h"
#include "runtime/gpu/gpu.h"

namespace ferry::device {

using contract::Mode;

/// The control variables that device code can set.
struct Icvs {
  /// `omp_sched_t`'s values.
  enum Kind : u8 { static_kind = 1, dynamic_kind, guided_kind, auto_kind };

  u64 default_allocator = 1;
  u32 threads = max_block_size;
  /// 0 is the kind's default.
  u32 chunk = 1;
  i32 default_device = 0;
  Kind kind = static_kind;
  bool monotonic = false;
  u8 max_active_levels = 1;
};

/// A task starts with a copy of its creator's state, so its changes end with the task.
struct TaskState {
  Icvs icvs;
  bool is_explicit = false;
  bool is_final = false;
};

/// A loop whose threads ask for one chunk after another. `first` holds the bits of the counter's first value,
/// whatever its type.
struct DynamicLoop {
  enum Distribution : u8 { nothing, one_block_each, round_robin, first_come };

  u64 first;
  u64 count;
  u64 chunk_size;
  /// The number of the chunk that this thread has, unless `is_new`.
  u64 chunk;
  Distribution distribution;
  bool is_ordered;
  bool is_new;
};

struct Doacross;

/// What a parallel region sets up, and restores at its end.
struct RegionState {
  /// The number of enclosing parallel regions.
  u32 level = 0;
  u32 outermost_size = 1;
  /// The outermost region is run by the block's threads, each under its own number.
  bool in_team = false;
  /// That region leaves out some threads of its last warp.
  bool splits_warp = false;
  TaskState task;
  // These two are set when a dynamic loop or a doacross loop begins.
  DynamicLoop loop;
  Doacross *doacross;
};

struct HeapVariable;

/// A thread's iterations of a combined loop in a specialized form.
struct Iterations {
  u32 first;
  u32 end;
  u32 step;
};

/// Room for variables of run-time size.
struct Stack {
  u8 *bottom;
  u32 size;
  u32 used;
};

struct ThreadState {
  RegionState region;
  Mode mode;
  /// The bytes of the team's stack that a generic kernel's main thread has taken.
  u32 team_stack_used;
  /// Null unless the kernel has a teams reduction.
  contract::ReductionScratch *reduction_scratch;
  Stack own_stack;
  /// For the variables of a team's sequential part, which its threads may share.
  Stack shared_stack;
  /// The latest of the thread's variables on the device heap, and their number.
  HeapVariable *heap_top;
  u32 heap_depth;
  /// Whether a team may wait until others have freed their heap variables.
  bool can_wait_for_heap;
  /// The consecutive threads that make one team of a solo kernel.
  u32 lanes;
  Iterations iterations;
};

static_assert(sizeof(RegionState) <= pass_interface::saved_region_size);
static_assert(sizeof(ThreadState) <= pass_interface::thread_state_size);

/// Has no definition: compiler/passes/lowering/pass_thread_state.cpp replaces its calls.
extern "C" [[gnu::const, gnu::returns_nonnull]] ThreadState *__ferry_thread_state();

// Nor have these a definition: the passes resolve them in each version of a kernel.
extern "C" [[gnu::const]] contract::LoopForm __ferry_loop_form();
/// The loop keeps its general form unless the host can tell that the condition holds.
extern "C" void __ferry_loop_needs(pass_interface::Need need, bool condition);
/// 0 unless the version is for one size of block.
extern "C" [[gnu::const]] u32 __ferry_fixed_block_size();

FERRY_INLINE ThreadState &state() { return *__ferry_thread_state(); }
FERRY_INLINE RegionState &region() { return state().region; }
FERRY_INLINE Icvs &icvs() { return region().task.icvs; }
FERRY_INLINE Mode mode() { return state().mode; }

/// In a generic kernel the last warp is the main thread's, and its other threads exit.
FERRY_INLINE u32 main_thread() { return (block_size() - 1) & ~(warp_size - 1); }
FERRY_INLINE u32 worker_count() { return block_size() > warp_size ? block_size() - warp_size : 0; }
FERRY_INLINE bool is_generic_main() { return mode() == Mode::generic && thread_in_block() == main_thread(); }

FERRY_INLINE u32 max_team_size() {
  if (mode() == Mode::solo)
    return 1;
  return mode() == Mode::generic ? max(worker_count(), 1U) : block_size();
}

FERRY_INLINE u32 thread_in_grid() { return block_in_grid() * block_size() + thread_in_block(); }
FERRY_INLINE u32 team_number() {
  return mode() == Mode::solo ? thread_in_grid() / state().lanes : block_in_grid();
}
FERRY_INLINE u32 team_count() {
  return mode() == Mode::solo ? grid_size() * block_size() / state().lanes : grid_size();
}

/// Whether the innermost parallel region is the block's.
FERRY_INLINE bool shares_region() { return region().level == 1 && region().in_team; }
FERRY_INLINE u32 thread_number() { return shares_region() ? thread_in_block() : 0; }
FERRY_INLINE u32 team_size() { return shares_region() ? region().outermost_size : 1; }

} // namespace ferry::device
