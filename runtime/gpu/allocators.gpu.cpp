// The `omp_alloc` family. Every memory space is the device heap, and alignment is the one trait that matters.
#include "runtime/gpu/heap.h"
#include "runtime/gpu/state.h"

namespace ferry::device {
namespace {

/// The predefined allocators are small numbers. A program's own is this bit plus its alignment.
constexpr u64 custom_allocator = u64{1} << 62U;
constexpr u64 null_allocator = 0;

struct Trait {
  static constexpr i32 alignment = 2;
  i32 key;
  u64 value;
};

} // namespace

FERRY_ENTRY u64 omp_init_allocator(u64, i32 count, const Trait *traits) {
  u64 alignment = heap_alignment;
  for (i32 index = 0; index < count; ++index)
    if (traits[index].key == Trait::alignment)
      alignment = traits[index].value;
  return __builtin_popcountl(alignment) == 1 && alignment < custom_allocator ? custom_allocator | alignment
                                                                             : 0;
}
FERRY_ENTRY void omp_destroy_allocator(u64) {}

FERRY_ENTRY void *omp_aligned_alloc(u64 alignment, u64 size, u64 allocator) {
  if (allocator == null_allocator)
    allocator = icvs().default_allocator;
  if (size == 0 || __builtin_popcountl(alignment) != 1)
    return nullptr;
  return allocate_sized(
      size, max(alignment, (allocator & custom_allocator) != 0 ? allocator - custom_allocator : 0));
}

FERRY_ENTRY void *omp_alloc(u64 size, u64 allocator) { return omp_aligned_alloc(1, size, allocator); }

FERRY_ENTRY void omp_free(void *memory, u64) { release_sized(memory); }

FERRY_ENTRY void *omp_aligned_calloc(u64 alignment, u64 count, u64 size, u64 allocator) {
  u64 total = 0;
  void *memory =
      __builtin_mul_overflow(count, size, &total) ? nullptr : omp_aligned_alloc(alignment, total, allocator);
  if (memory != nullptr)
    __builtin_memset(memory, 0, total);
  return memory;
}

FERRY_ENTRY void *omp_calloc(u64 count, u64 size, u64 allocator) {
  return omp_aligned_calloc(1, count, size, allocator);
}

FERRY_ENTRY void *omp_realloc(void *old, u64 size, u64 allocator, u64 old_allocator) {
  void *memory = omp_alloc(size, allocator != 0 ? allocator : old_allocator);
  if (memory != nullptr && old != nullptr)
    __builtin_memcpy(memory, old, min(size, size_of_block(old)));
  if (memory != nullptr || size == 0)
    omp_free(old, old_allocator);
  return memory;
}

// For the allocate directive and clause, and uses_allocators.
FERRY_ENTRY void *__kmpc_alloc(i32, u64 size, u64 allocator) { return omp_alloc(size, allocator); }
FERRY_ENTRY void *__kmpc_aligned_alloc(i32, u64 alignment, u64 size, u64 allocator) {
  return omp_aligned_alloc(alignment, size, allocator);
}
FERRY_ENTRY void __kmpc_free(i32, void *memory, u64 allocator) { omp_free(memory, allocator); }
FERRY_ENTRY u64 __kmpc_init_allocator(i32, u64 space, i32 count, const Trait *traits) {
  return omp_init_allocator(space, count, traits);
}
FERRY_ENTRY void __kmpc_destroy_allocator(i32, u64) {}

} // namespace ferry::device
