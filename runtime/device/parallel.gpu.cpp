// Parallel regions.
#include "runtime/device/state.h"

namespace ferry::device {
namespace {

constexpr u32 max_arguments = 128;

template <class T, T...> struct Sequence {};
template <u32> using Argument = void *;

template <u32... Index>
FERRY_INLINE void call_with(void *body, i32 *numbers, void **arguments, Sequence<u32, Index...>) {
  reinterpret_cast<void (*)(i32 *, i32 *, Argument<Index>...)>(body)(numbers, numbers + 1,
                                                                     arguments[Index]...);
}

/// A GPU call must have exactly the callee's parameters. `count` is a constant wherever this is inlined, so
/// only one call is left.
template <u32 Least, u32 Most> FERRY_INLINE void call(void *body, i32 *numbers, void **arguments, u64 count) {
  constexpr u32 middle = (Least + Most) / 2;
  if constexpr (Least == Most)
    call_with(body, numbers, arguments, __make_integer_seq<Sequence, u32, Least>{});
  else if (count <= middle)
    call<Least, middle>(body, numbers, arguments, count);
  else
    call<middle + 1, Most>(body, numbers, arguments, count);
}

/// The state of the threads of an outermost region that has `size` threads.
FERRY_INLINE State begin_team(State outer, bool narrow, u32 size) {
  if (narrow) {
    narrow_team_size = size;
    if (mode() == Mode::generic || thread_in_block() == 0) barrier_arrivals = 0;
  }
  return outer.deeper().with(State::in_team).with(State::narrow, narrow).with(State::unjoined, false);
}

/// The main thread's arguments are in its local memory, which the workers cannot read.
FERRY_INLINE void run_on_workers(State team, void *wrapper, void **arguments, u64 count) {
  const bool fits = count <= inline_argument_count;
  u64 *copy = fits ? generic_pointer(&inline_arguments[0]) : static_cast<u64 *>(malloc(count * sizeof(u64)));
  if (!fits && copy == nullptr) fail("the device heap is full; raise LIBOMPTARGET_HEAP_SIZE");
  for (u64 index = 0; index < count; ++index) copy[index] = reinterpret_cast<u64>(arguments[index]);
  work_arguments = reinterpret_cast<u64>(copy);
  work_function = reinterpret_cast<u64>(wrapper);
  worker_state = team.with_stack_used(0)
                     .with(State::has_main_threads_icvs, team.has(State::has_icvs))
                     .with(State::has_icvs, false)
                     .word();
  block_barrier();
  block_barrier();
  if (!fits) free(copy);
}

/// `wrapper` is the form of `body` that workers call; `threads` is -1 without a num_threads clause.
FERRY_INLINE void run_region(i32 condition, i32 threads, void *body, void *wrapper, void **arguments,
                             u64 count) {
  const State outer = State::current();
  const bool outermost = outer.level() == 0 && mode() != Mode::solo;
  const bool narrow = condition == 0 || threads > 0 || outer.has(State::has_icvs);
  u32 size = max_team_size();
  if (condition == 0)
    size = 1;
  else if (threads > 0)
    size = min(size, static_cast<u32>(threads));
  else if (outermost && narrow)
    size = min(size, u32{requested_threads});

  // Flang gives no wrapper, and keeps shared variables where only the main thread can reach them.
  if (outermost && mode() == Mode::generic && size > 1 && wrapper != nullptr)
    return run_on_workers(begin_team(outer, narrow, size), wrapper, arguments, count);

  // Otherwise all the block's threads are here already, or this one runs the region alone. The body has one
  // call for both, so that it is inlined once.
  const bool whole_block = outermost && mode() != Mode::generic;
  const State inner = whole_block ? begin_team(outer, narrow, size) : outer.deeper();
  // In a guarded kernel, some threads may still be reading what the region is about to change.
  if (whole_block && (narrow || mode() == Mode::guarded)) aligned_block_barrier();
  inner.store();
  if (!whole_block || !narrow || thread_in_block() < size) {
    i32 numbers[] = {static_cast<i32>(inner.thread_number()), 0}; // NOLINT(modernize-avoid-c-arrays)
    if (count > max_arguments) fail("a parallel region uses more than 128 variables");
    call<0, max_arguments>(body, numbers, arguments, count);
  }
  if (whole_block && (narrow || !outer.has(State::unjoined))) aligned_block_barrier();
  outer.store();
}

} // namespace

#if __clang_major__ < 22
FERRY_HOT_ENTRY void __kmpc_parallel_51(Location *, i32, i32 condition, i32 threads, i32, void *body,
                                        void *wrapper, void **arguments, u64 count) {
  run_region(condition, threads, body, wrapper, arguments, count);
}
#else
FERRY_HOT_ENTRY void __kmpc_parallel_60(Location *, i32, i32 condition, i32 threads, i32, void *body,
                                        void *wrapper, void **arguments, u64 count, i32 strict) {
  if (strict != 0 && condition != 0 &&
      threads > static_cast<i32>(State::current().level() == 0 ? max_team_size() : 1))
    fail("num_threads(strict: ...) asks for more threads than the team has");
  run_region(condition, threads, body, wrapper, arguments, count);
}
#endif

FERRY_HOT_ENTRY void __kmpc_get_shared_variables(void ***arguments) {
  *arguments = reinterpret_cast<void **>(work_arguments);
}
FERRY_HOT_ENTRY i32 __kmpc_global_thread_num(Location *) {
  return static_cast<i32>(State::current().thread_number());
}
FERRY_HOT_ENTRY u16 __kmpc_parallel_level(Location *, u32) {
  return static_cast<u16>(State::current().level());
}

// The host has sized the grid, and a GPU has no places to bind to.
FERRY_HOT_ENTRY void __kmpc_push_num_teams(Location *, i32, i32, i32) {}
FERRY_HOT_ENTRY void __kmpc_push_proc_bind(Location *, i32, i32) {}

} // namespace ferry::device
