// These replace glibc's for the whole process. All forms of `new` end in them.
#include "test/fake_cuda/programs/probe.h"

#include <cstddef>

#pragma GCC visibility push(default)
extern "C" {
void *__libc_malloc(std::size_t size);
void *__libc_calloc(std::size_t count, std::size_t size);
void *__libc_realloc(void *memory, std::size_t size);
void *__libc_memalign(std::size_t alignment, std::size_t size);

void *malloc(std::size_t size) noexcept {
  probe::count_allocation();
  return __libc_malloc(size);
}
void *calloc(std::size_t count, std::size_t size) noexcept {
  probe::count_allocation();
  return __libc_calloc(count, size);
}
void *realloc(void *memory, std::size_t size) noexcept {
  probe::count_allocation();
  return __libc_realloc(memory, size);
}
void *aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  probe::count_allocation();
  return __libc_memalign(alignment, size);
}
}
#pragma GCC visibility pop
