// A kernel's start and end, and how a generic kernel's main thread works with the others.
#include "runtime/gpu/heap_variables.h"
#include "runtime/gpu/state.h"

namespace ferry::device {

// A generic kernel's main thread writes these while the workers wait for it.
/// The function of the region that the workers are to run; 0 tells them to exit.
FERRY_TEAM_VARIABLE u64 work_function;
FERRY_TEAM_VARIABLE u64 work_arguments;
FERRY_TEAM_VARIABLE u64 work_icvs[sizeof(Icvs) / sizeof(u64)]; // NOLINT(modernize-avoid-c-arrays)

/// For those variables of the main thread that the workers may use.
constexpr u32 team_stack_size = 256;
FERRY_TEAM_VARIABLE u8 team_stack[team_stack_size]
    __attribute__((aligned(16))); // NOLINT(modernize-avoid-c-arrays)

/// The address of each thread's `ThreadState`, for functions that cannot get it as an argument: those called
/// through a pointer, or from another translation unit without LTO.
FERRY_TEAM_VARIABLE u64 published_states[max_block_size]; // NOLINT(modernize-avoid-c-arrays)

namespace {

FERRY_INLINE void serve_main_thread() {
  for (;;) {
    block_barrier();
    if (work_function == 0)
      return;
    __builtin_memcpy(&icvs(), generic_pointer(&work_icvs[0]), sizeof(Icvs));
    reinterpret_cast<void (*)(ThreadState *, void *)>(work_function)(
        &state(), reinterpret_cast<void *>(work_arguments));
    block_barrier();
  }
}

/// A bare kernel's block may have three dimensions.
FERRY_INLINE u32 place_in_block() {
  return (__nvvm_read_ptx_sreg_tid_z() * __nvvm_read_ptx_sreg_ntid_y() + __nvvm_read_ptx_sreg_tid_y()) *
             block_size() +
         thread_in_block();
}

} // namespace

/// `scratch` is null unless the kernel has a teams reduction.
FERRY_UNIFORM_ENTRY void __ferry_begin_kernel(Mode kernel_mode, contract::ReductionScratch *scratch) {
  ThreadState &own = state();
  own.region.level = 0;
  own.region.outermost_size = 1;
  own.region.in_team = own.region.splits_warp = false;
  own.region.task = {};
  own.mode = kernel_mode;
  own.team_stack_used = 0;
  own.reduction_scratch = scratch;
  own.own_stack = {};
  own.shared_stack = {};
  own.heap_top = nullptr;
  own.heap_depth = 0;
  own.can_wait_for_heap = false;
  own.lanes = 1;
}

/// Returns true to the main thread at once, and false to the others when the team has finished.
FERRY_HOT_ENTRY bool __ferry_begin_generic_team() {
  if (thread_in_block() == main_thread())
    return true;
  if (thread_in_block() < worker_count())
    serve_main_thread();
  return false;
}

FERRY_HOT_ENTRY void __ferry_end_generic_team() {
  work_function = 0;
  block_barrier();
}

/// Whether a parallel region that starts here is to be handed to the workers of a generic kernel.
FERRY_HOT_ENTRY bool __ferry_has_workers() {
  return is_generic_main() && region().level == 0 && worker_count() != 0;
}

FERRY_HOT_ENTRY void __ferry_run_on_workers(void (*function)(ThreadState *, void *), void *arguments) {
  work_function = reinterpret_cast<u64>(function);
  work_arguments = reinterpret_cast<u64>(arguments);
  __builtin_memcpy(generic_pointer(&work_icvs[0]), &icvs(), sizeof(Icvs));
  block_barrier();
  block_barrier();
}

/// Returns `own`, which is on the thread's stack, unless workers may have to reach the variable. The caller
/// frees it with `__ferry_pop_variables` and `__ferry_pop_team_stack`.
FERRY_HOT_ENTRY void *__ferry_push_team_variable(void *own, u64 size, u64 alignment) {
  if (!__ferry_has_workers())
    return own;
  const u64 offset = round_up(u64{state().team_stack_used}, alignment);
  if (alignment > 16 || offset + size > team_stack_size)
    return __ferry_push_variable(size, alignment);
  state().team_stack_used = offset + size;
  return generic_pointer(&team_stack[offset]);
}
FERRY_HOT_ENTRY u32 __ferry_team_stack_mark() { return state().team_stack_used; }
FERRY_HOT_ENTRY void __ferry_pop_team_stack(u32 mark) { state().team_stack_used = mark; }

FERRY_HOT_ENTRY void __ferry_publish_state(ThreadState *own) {
  published_states[place_in_block()] = reinterpret_cast<u64>(own);
}
FERRY_HOT_ENTRY ThreadState *__ferry_published_state() {
  return reinterpret_cast<ThreadState *>(published_states[place_in_block()]);
}

FERRY_HOT_ENTRY bool __ferry_is_first_thread() { return thread_in_block() == 0; }

/// Callers assume that the thread which runs the sequential parts has number 0.
FERRY_HOT_ENTRY u32 __kmpc_get_hardware_thread_id_in_block() {
  return is_generic_main() || mode() == Mode::solo ? 0 : thread_in_block();
}
FERRY_UNIFORM_ENTRY u32 __kmpc_get_hardware_num_threads_in_block() {
  return mode() == Mode::solo ? 1 : block_size();
}

} // namespace ferry::device
