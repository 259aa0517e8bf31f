// The allocation functions of C, which those of C++ call. A block's address tells which allocator it must go
// back to.
#include "runtime/unified/heap/large_allocations.h"
#include "runtime/unified/heap/small_allocations.h"
#include "runtime/unified/heap/state.h"
#include "support/base/export.h"
#include "support/os/pages.h"

#include <malloc.h>

#include <bit>
#include <cerrno>
#include <cstring>

namespace ferry::heap {
namespace {

constinit Replaced<void *(std::size_t)> replaced_malloc("malloc");
constinit Replaced<void *(std::size_t, std::size_t)> replaced_calloc("calloc");
constinit Replaced<void *(std::size_t, std::size_t)> replaced_memalign("memalign");
constinit Replaced<void *(void *, std::size_t)> replaced_realloc("realloc");
constinit Replaced<void(void *)> replaced_free("free");
constinit Replaced<std::size_t(void *)> replaced_usable_size("malloc_usable_size");
constinit Replaced<int(std::size_t)> replaced_trim("malloc_trim");

[[gnu::constructor]] void find_replaced_allocator() {
  replaced_trim.find();
  replaced_malloc.find();
  replaced_calloc.find();
  replaced_memalign.find();
  replaced_realloc.find();
  replaced_free.find();
  replaced_usable_size.find();
}

bool is_for_small_heap(std::size_t size) {
  return size < least_large_size && !has_stepped_aside.load(std::memory_order_relaxed);
}

[[gnu::noinline]] void *allocate_elsewhere(std::size_t size, std::size_t alignment, bool is_zeroed,
                                           Address call) {
  if (!has_stepped_aside) {
    const Caller caller = classify_caller(call);
    if (caller != Caller::runtime)
      return large::allocate(size, alignment, is_zeroed, caller);
  }
  return is_zeroed       ? replaced_calloc(size, 1)
         : alignment > 1 ? replaced_memalign(alignment, size)
                         : replaced_malloc(size);
}

void *allocate(std::size_t size, Address call) {
  return is_for_small_heap(size) ? small::allocate(size) : allocate_elsewhere(size, 1, false, call);
}

void *allocate_aligned(std::size_t size, std::size_t alignment, Address call) {
  if (alignment > PTRDIFF_MAX) {
    errno = EINVAL;
    return nullptr;
  }
  alignment = std::bit_ceil(std::max(alignment, alignof(std::max_align_t)));
  return is_for_small_heap(size) && alignment <= page_size()
             ? small::allocate_aligned(size, alignment)
             : allocate_elsewhere(size, alignment, false, call);
}

void release(void *block) {
  if (small::holds(block)) [[likely]]
    small::release(block);
  else if (block != nullptr && !large::release(block))
    replaced_free(block);
}

/// 0 for another malloc's block.
std::size_t own_size(const void *block) {
  return small::holds(block) ? small::usable_size(block) : large::usable_size(block);
}

void *reallocate(void *block, std::size_t size, Address call) {
  if (block == nullptr)
    return allocate(size, call);
  if (size == 0) {
    release(block);
    return nullptr;
  }
  const std::size_t old_size = own_size(block);
  if (old_size == 0)
    return replaced_realloc(block, size);
  if (size <= old_size && size >= old_size / 2)
    return block;
  // Managed pages cannot be moved, so a block that grows in small steps must not be copied at each.
  const std::size_t roomy = size > old_size && size >= least_large_size ? old_size + old_size / 2 : 0;
  void *moved = roomy > size ? allocate(roomy, call) : nullptr;
  if (moved == nullptr)
    moved = allocate(size, call);
  if (moved == nullptr)
    return nullptr;
  std::memcpy(moved, block, std::min(size, old_size));
  release(block);
  return moved;
}

} // namespace
} // namespace ferry::heap

using namespace ferry;
using namespace ferry::heap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones

FERRY_EXPORT void *malloc(std::size_t size) noexcept { return allocate(size, FERRY_CALLER); }
FERRY_EXPORT void free(void *block) noexcept { release(block); }

FERRY_EXPORT void *calloc(std::size_t count, std::size_t each) noexcept {
  std::size_t size = 0;
  if (__builtin_mul_overflow(count, each, &size)) {
    errno = ENOMEM;
    return nullptr;
  }
  if (!is_for_small_heap(size))
    return allocate_elsewhere(size, 1, true, FERRY_CALLER);
  void *block = small::allocate(size);
  return block != nullptr ? std::memset(block, 0, size) : nullptr;
}

FERRY_EXPORT void *realloc(void *block, std::size_t size) noexcept {
  return reallocate(block, size, FERRY_CALLER);
}

FERRY_EXPORT void *reallocarray(void *block, std::size_t count, std::size_t each) noexcept {
  std::size_t size = 0;
  if (__builtin_mul_overflow(count, each, &size)) {
    errno = ENOMEM;
    return nullptr;
  }
  return reallocate(block, size, FERRY_CALLER);
}

FERRY_EXPORT void *memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate_aligned(size, alignment, FERRY_CALLER);
}

FERRY_EXPORT void *aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocate_aligned(size, alignment, FERRY_CALLER);
}

FERRY_EXPORT int posix_memalign(void **result, std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void *))
    return EINVAL;
  void *block = allocate_aligned(size, alignment, FERRY_CALLER);
  if (block == nullptr)
    return ENOMEM;
  *result = block;
  return 0;
}

FERRY_EXPORT void *valloc(std::size_t size) noexcept {
  return allocate_aligned(size, page_size(), FERRY_CALLER);
}

FERRY_EXPORT void *pvalloc(std::size_t size) noexcept {
  return allocate_aligned(std::max(size, round_up(size, page_size())), page_size(), FERRY_CALLER);
}

FERRY_EXPORT int malloc_trim(std::size_t spare) noexcept {
  const bool has_released = small::release_free_chunks();
  return replaced_trim(spare) != 0 || has_released ? 1 : 0;
}

FERRY_EXPORT std::size_t malloc_usable_size(void *block) noexcept {
  const std::size_t size = own_size(block);
  return size != 0 ? size : replaced_usable_size(block);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
