// A kernel's start and end, and the life of a generic kernel's workers.
#include "runtime/device/default_chunk.h"
#include "runtime/device/state.h"

namespace ferry::device {

/// The compiler writes one for each kernel, and its optimiser may rewrite it.
struct KernelEnvironment {
  u8 uses_state_machine, may_nest, execution_mode;
  i32 min_threads, max_threads, min_teams, max_teams, reduction_size, reduction_slots;
};

/// Fetches the region that the workers were woken for. Returns whether this thread is in its team.
FERRY_KEPT_ENTRY bool __kmpc_kernel_parallel(void **function) {
  *function = reinterpret_cast<void *>(work_function);
  if (*function == nullptr) return false;
  const State state(worker_state);
  state.store();
  return thread_in_block() < state.team_size();
}
FERRY_KEPT_ENTRY void __kmpc_kernel_end_parallel() {}

namespace {

/// The optimiser replaces this loop with one that calls the kernel's regions directly, where it knows them.
FERRY_INLINE void serve_main_thread() {
  for (;;) {
    block_barrier();
    void *function = nullptr;
    const bool takes_part = __kmpc_kernel_parallel(&function);
    if (function == nullptr) return;
    if (takes_part) reinterpret_cast<void (*)(u16, u32)>(function)(0, thread_in_block());
    block_barrier();
  }
}

} // namespace

/// Returns -1 to the threads that run the region's code, and their number to the others.
FERRY_HOT_ENTRY i32 __kmpc_target_init(const KernelEnvironment *kernel, void *scratch) {
  const Mode kernel_mode = contract::mode_of(kernel->execution_mode, kernel->reduction_slots);
  const bool reduces = kernel->reduction_size != 0;
  // Only another host runtime than Ferry's gets this wrong.
  if (launch_style() != contract::style_of(kernel_mode, reduces)) __builtin_trap();
  if (reduces) reduction_scratch = reinterpret_cast<u64>(scratch);
  State().store();

  if (kernel_mode != Mode::generic || thread_in_block() == main_thread()) return -1;
  if (kernel->uses_state_machine != 0 && thread_in_block() < worker_count()) serve_main_thread();
  return static_cast<i32>(thread_in_block());
}

FERRY_HOT_ENTRY void __kmpc_target_deinit() {
  if (mode() != Mode::generic) return;
  work_function = 0;
  block_barrier();
}

FERRY_KEPT_ENTRY u32 __kmpc_get_hardware_thread_id_in_block() { return thread_in_block(); }
FERRY_KEPT_ENTRY u32 __kmpc_get_warp_size() { return warp_size; }
FERRY_KEPT_ENTRY u32 __kmpc_get_hardware_num_threads_in_block() { return compilers_block_size(); }
FERRY_HOT_ENTRY u32 __kmpc_get_hardware_num_blocks() { return grid_size(); }
FERRY_HOT_ENTRY char __kmpc_is_spmd_exec_mode() { return mode() != Mode::generic ? 1 : 0; }

} // namespace ferry::device
