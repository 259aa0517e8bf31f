// Locks, and the critical regions and atomics that are made of them. They exclude all threads of the device,
// not just those of one team.
#include "runtime/gpu/gpu.h"

namespace ferry::device {

constexpr u32 atomic_lock_count = 251;
inline u32 atomic_locks[atomic_lock_count]; // NOLINT(modernize-avoid-c-arrays)

namespace {

FERRY_INLINE bool try_acquire(u32 *lock) {
  if (peek(lock) != 0 || !replace_if(lock, 0U, 1U))
    return false;
  device_fence();
  return true;
}

FERRY_INLINE void acquire(u32 *lock) {
  while (!try_acquire(lock))
    relax();
}

template <class Word> FERRY_INLINE void release(Word *lock) {
  device_fence();
  poke(lock, Word{0});
}

FERRY_INLINE void copy_bytes(void *to, const void *from, u64 size) {
  for (u64 at = 0; at < size; ++at)
    poke(static_cast<u8 *>(to) + at, peek(static_cast<const u8 *>(from) + at));
}

FERRY_INLINE u32 *lock_of(const void *place) {
  return &atomic_locks[reinterpret_cast<u64>(place) / sizeof(u64) % atomic_lock_count];
}

template <class Action> FERRY_INLINE void with_lock_of(const void *place, Action action) {
  acquire(lock_of(place));
  action();
  release(lock_of(place));
}

// A nestable lock has its depth in the low bits and its owner in the rest. It is 0 while it is free.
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
  if (seen != 0 || !replace_if(lock, u64{0}, owner_mark() + 1))
    return 0;
  device_fence();
  return 1;
}

FERRY_ENTRY void omp_set_nest_lock(u64 *lock) {
  while (omp_test_nest_lock(lock) == 0)
    relax();
}

FERRY_ENTRY void omp_unset_nest_lock(u64 *lock) {
  const u64 seen = peek(lock);
  if ((seen & depth_mask) == 1)
    release(lock);
  else
    poke(lock, seen - 1);
}

// The GPU has no atomic instruction for some sizes and alignments.
// compiler/passes/library/lock_wide_atomics.cpp makes such an atomic a plain access between calls of these
// two functions.
FERRY_ENTRY u32 *__ferry_lock_address(const void *place) {
  acquire(lock_of(place));
  return lock_of(place);
}
FERRY_ENTRY void __ferry_unlock_address(u32 *lock) { release(lock); }

// For other such atomics the compiler itself calls these. Their last arguments are memory orderings.
FERRY_ENTRY void ferry_atomic_load(u64, void *, void *, i32) asm("__atomic_load");
FERRY_ENTRY void ferry_atomic_store(u64, void *, void *, i32) asm("__atomic_store");
FERRY_ENTRY void ferry_atomic_exchange(u64, void *, void *, void *, i32) asm("__atomic_exchange");
FERRY_ENTRY bool ferry_atomic_replace(u64, void *, void *, void *, i32, i32) asm("__atomic_compare_exchange");

void ferry_atomic_load(u64 size, void *place, void *value, i32) {
  with_lock_of(place, [=] { copy_bytes(value, place, size); });
}

void ferry_atomic_store(u64 size, void *place, void *value, i32) {
  with_lock_of(place, [=] { copy_bytes(place, value, size); });
}

void ferry_atomic_exchange(u64 size, void *place, void *value, void *old, i32) {
  with_lock_of(place, [=] {
    copy_bytes(old, place, size);
    copy_bytes(place, value, size);
  });
}

bool ferry_atomic_replace(u64 size, void *place, void *expected, void *value, i32, i32) {
  bool same = true;
  with_lock_of(place, [&] {
    for (u64 at = 0; at < size; ++at)
      same = same && peek(static_cast<u8 *>(place) + at) == static_cast<u8 *>(expected)[at];
    if (same)
      copy_bytes(place, value, size);
    else
      copy_bytes(expected, place, size);
  });
  return same;
}

FERRY_ENTRY void __kmpc_critical(Location *, i32, u32 *name) { acquire(name); }
FERRY_ENTRY void __kmpc_critical_with_hint(Location *, i32, u32 *name, u32) { acquire(name); }
FERRY_ENTRY void __kmpc_end_critical(Location *, i32, u32 *name) { release(name); }

} // namespace ferry::device
