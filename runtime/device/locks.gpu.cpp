// Locks and critical regions. They exclude all threads of the device, not just those of one team.
#include "runtime/device/gpu.h"

namespace ferry::device {
namespace {

FERRY_INLINE bool try_acquire(u32 *lock) {
  if (peek(lock) != 0 || !replace_if(lock, 0U, 1U)) return false;
  device_fence();
  return true;
}

FERRY_INLINE void acquire(u32 *lock) {
  while (!try_acquire(lock)) relax();
}

template <class Word> FERRY_INLINE void release(Word *lock) {
  device_fence();
  poke(lock, Word{0});
}

// A nestable lock is its owner above its depth, or 0.
constexpr u64 depth_mask = (u64{1} << 22U) - 1;

FERRY_INLINE u64 owner_mark() {
  return (u64{block_in_grid()} * max_block_size + thread_in_block() + 1) * (depth_mask + 1);
}

} // namespace

FERRY_ENTRY void omp_init_lock(u32 *lock) { poke(lock, 0U); }
FERRY_ENTRY void omp_init_lock_with_hint(u32 *lock, i32) { omp_init_lock(lock); }
FERRY_ENTRY void omp_destroy_lock(u32 *) {}
FERRY_ENTRY void omp_set_lock(u32 *lock) { acquire(lock); }
FERRY_ENTRY void omp_unset_lock(u32 *lock) { release(lock); }
FERRY_ENTRY i32 omp_test_lock(u32 *lock) { return try_acquire(lock) ? 1 : 0; }

FERRY_ENTRY void omp_init_nest_lock(u64 *lock) { poke(lock, u64{0}); }
FERRY_ENTRY void omp_init_nest_lock_with_hint(u64 *lock, i32) { omp_init_nest_lock(lock); }
FERRY_ENTRY void omp_destroy_nest_lock(u64 *) {}

/// Returns the new depth, or 0.
FERRY_ENTRY i32 omp_test_nest_lock(u64 *lock) {
  const u64 seen = peek(lock);
  if ((seen & ~depth_mask) == owner_mark()) {
    poke(lock, seen + 1);
    return static_cast<i32>((seen + 1) & depth_mask);
  }
  if (seen != 0 || !replace_if(lock, u64{0}, owner_mark() + 1)) return 0;
  device_fence();
  return 1;
}

FERRY_ENTRY void omp_set_nest_lock(u64 *lock) {
  while (omp_test_nest_lock(lock) == 0) relax();
}

FERRY_ENTRY void omp_unset_nest_lock(u64 *lock) {
  const u64 seen = peek(lock);
  if ((seen & depth_mask) == 1)
    release(lock);
  else
    poke(lock, seen - 1);
}

FERRY_ENTRY void __kmpc_critical(Location *, i32, u32 *name) { acquire(name); }
FERRY_ENTRY void __kmpc_critical_with_hint(Location *, i32, u32 *name, u32) { acquire(name); }
FERRY_ENTRY void __kmpc_end_critical(Location *, i32, u32 *name) { release(name); }

} // namespace ferry::device
