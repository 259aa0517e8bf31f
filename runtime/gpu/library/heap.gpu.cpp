// The allocation functions of C and C++, on the device heap.
#include "runtime/gpu/heap.h"

/// Whether every block has a header with its size. compiler/passes/library/choose_heap_blocks.cpp defines
/// this.
extern "C" const bool __ferry_has_sized_blocks;

namespace ferry::device {
namespace {

/// Just before each sized block.
struct Header {
  void *allocation;
  u64 size;
};

} // namespace

void *allocate_sized(u64 size, u64 alignment) {
  alignment = max(alignment, heap_alignment);
  u64 total = 0;
  if (__builtin_popcountl(alignment) != 1 || __builtin_add_overflow(size, alignment, &total))
    return nullptr;
  // The heap aligns to the size of a header, so there is always room for one.
  auto *allocation = static_cast<u8 *>(malloc(total));
  if (allocation == nullptr)
    return nullptr;
  void *memory = allocation + (alignment - reinterpret_cast<u64>(allocation) % alignment);
  static_cast<Header *>(memory)[-1] = {allocation, size};
  return memory;
}

void release_sized(void *memory) {
  if (memory != nullptr)
    free(static_cast<Header *>(memory)[-1].allocation);
}

u64 size_of_block(const void *memory) { return static_cast<const Header *>(memory)[-1].size; }

FERRY_HOT_ENTRY void *__ferry_malloc(u64 size) {
  return __ferry_has_sized_blocks ? allocate_sized(size, 1) : malloc(size);
}
FERRY_HOT_ENTRY void __ferry_free(void *memory) {
  if (__ferry_has_sized_blocks)
    release_sized(memory);
  else
    free(memory);
}

FERRY_ENTRY void *calloc(u64 count, u64 size) {
  u64 total = 0;
  void *memory = __builtin_mul_overflow(count, size, &total) ? nullptr : __ferry_malloc(total);
  return memory != nullptr ? __builtin_memset(memory, 0, total) : nullptr;
}

// These three need the header, so a program that uses one of them has `__ferry_has_sized_blocks` set.

FERRY_ENTRY void *realloc(void *old, u64 size) {
  void *memory = size != 0 || old == nullptr ? allocate_sized(size, 1) : nullptr;
  if (memory != nullptr && old != nullptr)
    __builtin_memcpy(memory, old, min(size, size_of_block(old)));
  if (memory != nullptr || size == 0)
    release_sized(old);
  return memory;
}

FERRY_ENTRY void *aligned_alloc(u64 alignment, u64 size) { return allocate_sized(size, alignment); }

FERRY_ENTRY i32 posix_memalign(void **place, u64 alignment, u64 size) {
  constexpr i32 no_memory = 12;
  constexpr i32 invalid = 22;
  if (__builtin_popcountl(alignment) != 1 || alignment < sizeof(void *))
    return invalid;
  void *memory = allocate_sized(size, alignment);
  return memory != nullptr ? (*place = memory, 0) : no_memory;
}

FERRY_INLINE void *expect_memory(void *memory) {
  if (memory == nullptr)
    fail("'new' found no room on the device heap; raise LIBOMPTARGET_HEAP_SIZE");
  return memory;
}

} // namespace ferry::device

// NOLINTBEGIN(readability-identifier-naming,cert-dcl58-cpp,misc-new-delete-overloads): the standard's names
namespace std {
struct nothrow_t {};
enum class align_val_t : unsigned long {};
extern const nothrow_t nothrow{};
} // namespace std

#define FERRY_OPERATORS(new_form, delete_form)                                                               \
  void *operator new_form(unsigned long size) {                                                              \
    return ferry::device::expect_memory(__ferry_malloc(size + (size == 0)));                                 \
  }                                                                                                          \
  void *operator new_form(unsigned long size, const std::nothrow_t &) noexcept {                             \
    return __ferry_malloc(size + (size == 0));                                                               \
  }                                                                                                          \
  void *operator new_form(unsigned long size, std::align_val_t alignment, const std::nothrow_t &) noexcept { \
    return ferry::device::allocate_sized(size, static_cast<unsigned long>(alignment));                       \
  }                                                                                                          \
  void *operator new_form(unsigned long size, std::align_val_t alignment) {                                  \
    return ferry::device::expect_memory(operator new_form(size, alignment, std::nothrow));                   \
  }                                                                                                          \
  void operator delete_form(void *memory) noexcept { __ferry_free(memory); }                                 \
  void operator delete_form(void *memory, unsigned long) noexcept { __ferry_free(memory); }                  \
  void operator delete_form(void *memory, const std::nothrow_t &) noexcept { __ferry_free(memory); }         \
  void operator delete_form(void *memory, std::align_val_t) noexcept {                                       \
    ferry::device::release_sized(memory);                                                                    \
  }                                                                                                          \
  void operator delete_form(void *memory, unsigned long, std::align_val_t) noexcept {                        \
    ferry::device::release_sized(memory);                                                                    \
  }

FERRY_OPERATORS(new, delete)
FERRY_OPERATORS(new[], delete[])
// NOLINTEND(readability-identifier-naming,cert-dcl58-cpp,misc-new-delete-overloads)
