// The hardware, as the rest of the GPU-side runtime sees it. Needs sm_70: threads of one warp wait for each
// other in locks and barriers.
#pragma once

#include "include/contract/pass_interface.h"

/// Compilers and programs call these. The hot ones must be inlined, or the thread's state cannot fold away.
#define FERRY_ENTRY extern "C"
#define FERRY_HOT_ENTRY extern "C" [[gnu::always_inline]]
#define FERRY_UNIFORM_ENTRY FERRY_HOT_ENTRY [[gnu::section(FERRY_UNIFORM_SECTION)]]
#define FERRY_SETTER_ENTRY FERRY_HOT_ENTRY [[gnu::section(FERRY_SETTER_SECTION)]]
#define FERRY_COLLECTIVE_ENTRY FERRY_HOT_ENTRY [[gnu::section(FERRY_COLLECTIVE_SECTION)]]
#define FERRY_INLINE [[gnu::always_inline]] inline

/// One copy for each block, with no initial value. A kernel takes up room only for those that it can reach.
#define FERRY_SHARED __attribute__((address_space(3)))
/// Without LTO every translation unit has its own copy of the runtime's functions, but all of them share the
/// variables that are declared with this macro.
#define FERRY_TEAM_VARIABLE [[clang::loader_uninitialized]] inline FERRY_SHARED

namespace ferry::device {

// NOLINTBEGIN(readability-identifier-naming): these read as built-in types
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using i16 = short;
using i32 = int;
using i64 = long;
// NOLINTEND(readability-identifier-naming)

/// The compiler's source location, which nothing here reads.
struct Location;

constexpr u32 warp_size = 32;
constexpr u32 max_block_size = 1024;

template <class T> FERRY_INLINE constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> FERRY_INLINE constexpr T max(T a, T b) { return a < b ? b : a; }
/// `value` must not be 0.
template <class T> FERRY_INLINE constexpr T divide_up(T value, T divisor) {
  return (value - 1) / divisor + 1;
}
template <class T> FERRY_INLINE constexpr T round_up(T value, T unit) {
  return (value + unit - 1) / unit * unit;
}

FERRY_INLINE u32 thread_in_block() { return __nvvm_read_ptx_sreg_tid_x(); }
FERRY_INLINE u32 block_size() { return __nvvm_read_ptx_sreg_ntid_x(); }
FERRY_INLINE u32 block_in_grid() { return __nvvm_read_ptx_sreg_ctaid_x(); }
FERRY_INLINE u32 grid_size() { return __nvvm_read_ptx_sreg_nctaid_x(); }

/// All the block's threads must reach the same call of this barrier.
FERRY_INLINE void aligned_block_barrier() { __syncthreads(); }
/// Waits for all the block's threads that have not exited. They may call it from different places.
FERRY_INLINE void block_barrier() { __nvvm_barrier_sync(0); }

FERRY_INLINE void block_fence() { __nvvm_membar_cta(); }
FERRY_INLINE void device_fence() { __nvvm_membar_gl(); }

/// Lets other threads run during a wait.
FERRY_INLINE void relax() { asm volatile("nanosleep.u32 20;" ::: "memory"); }

// Atomics order nothing by themselves; callers add fences.
template <class T> FERRY_INLINE T *generic_pointer(FERRY_SHARED T *pointer) { return (T *)pointer; }
template <class T> FERRY_INLINE T peek(const T *place) { return *static_cast<const volatile T *>(place); }
template <class T> FERRY_INLINE void poke(T *place, T value) { *static_cast<volatile T *>(place) = value; }
template <class T> FERRY_INLINE T fetch_add(T *place, T amount) {
  return __atomic_fetch_add(place, amount, __ATOMIC_RELAXED);
}
template <class T> FERRY_INLINE bool replace_if(T *place, T expected, T value) {
  return __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/// Waits until another thread has made the condition true.
template <class Condition> FERRY_INLINE void wait_until(Condition condition) {
  while (!condition())
    relax();
}

/// Each of `total` callers adds 1 to the counter. The last gets true, and leaves the counter at 0.
FERRY_INLINE bool arrive(u32 *counter, u32 total) {
  // Where LLVM has the first builtin, the second is sequentially consistent, and so costs two fences.
#if __has_builtin(__scoped_atomic_fetch_uinc)
  return __scoped_atomic_fetch_uinc(counter, total - 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) == total - 1;
#else
  return __nvvm_atom_inc_gen_ui(counter, total - 1) == total - 1;
#endif
}

/// A warp shuffles 32 bits at a time.
template <class Shuffle> FERRY_INLINE i64 by_halves(i64 value, Shuffle shuffle) {
  const auto low = static_cast<u32>(shuffle(static_cast<i32>(value)));
  const auto high = static_cast<u32>(shuffle(static_cast<i32>(static_cast<u64>(value) >> 32U)));
  return static_cast<i64>(u64{high} << 32U | low);
}

/// Stops the kernel with a message. A pass replaces its calls.
[[noreturn]] void fail(const char *message) asm("__ferry_fail");

} // namespace ferry::device

// CUDA provides these.
extern "C" void *malloc(unsigned long size);
extern "C" void free(void *memory);
