// Each thread has a small stack in shared memory. What does not fit goes to the device heap, which is slow.
// Neither function may be inlined: the optimiser finds them by name, and replaces most calls with registers
// or static shared memory.
#include "runtime/device/shared_stack.h"

#include "runtime/device/state.h"

namespace ferry::device {
namespace {

constexpr u32 alignment = 16;

FERRY_INLINE u64 padded(u64 size) { return (size + alignment - 1) / alignment * alignment; }

} // namespace

extern "C" [[gnu::noinline]] void *__kmpc_alloc_shared(u64 size) {
  // A bare kernel may have more dimensions, and its state is uninitialised: any value is safe here.
  const bool flat = __nvvm_read_ptx_sreg_ntid_y() * __nvvm_read_ptx_sreg_ntid_z() == 1;
  const u32 part = flat ? shared_stack_size / block_size() / alignment * alignment : 0;
  // A generic kernel's main thread also gets the parts of the threads that exited from its warp.
  const bool is_main = mode() == Mode::generic && thread_in_block() == main_thread();
  const u32 capacity = is_main ? (block_size() - main_thread()) * part : part;
  const State state = State::current();
  const u32 used = state.stack_used();
  if (used % alignment == 0 && size != 0 && size <= capacity && used + padded(size) <= capacity) {
    state.with_stack_used(used + padded(size)).store();
    return generic_pointer(&shared_stack[thread_in_block() * part + used]);
  }
  void *memory = malloc(max(size, u64{1}));
  if (memory == nullptr)
    fail("the device heap has no room for a variable that threads share; raise LIBOMPTARGET_HEAP_SIZE");
  return memory;
}

extern "C" [[gnu::noinline]] void __kmpc_free_shared(void *memory, u64 size) {
  if (!__nvvm_isspacep_shared(memory)) return free(memory);
  const State state = State::current();
  state.with_stack_used(state.stack_used() - padded(size)).store();
}

} // namespace ferry::device
