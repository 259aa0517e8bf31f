// Threads allocate, resize and free blocks of random sizes and alignments. Each block keeps its bytes, for
// the host and for kernels, also once the managed memory has run out.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check --allow-empty
// RUN: env FERRY_MANAGED_LIMIT=12M %run 2>&1 | %check --allow-empty
// CHECK-NOT: line
#include "expect.h"

#include <errno.h>
#include <malloc.h>

#pragma omp requires unified_shared_memory

enum { slots = 24, steps = 600, stride = 2039 };

struct Block {
  unsigned char *bytes, mark;
  size_t size;
};

static size_t count_unlike(const unsigned char *bytes, size_t size, unsigned char mark) {
  size_t unlike = 0;
  for (size_t at = 0; at < size; at += stride)
    unlike += bytes[at] != mark;
  return unlike;
}

static void change(struct Block *block, unsigned *seed) {
  const size_t size = 1 + rand_r(seed) % (8 << rand_r(seed) % 20), alignment = 8 << rand_r(seed) % 15;
  const int way = rand_r(seed) % 4;
  if (way != 0)
    free(block->bytes);
  block->bytes = way == 0   ? realloc(block->bytes, size)
                 : way == 1 ? calloc(size, 1)
                 : way == 2 ? aligned_alloc(alignment, size)
                            : malloc(size);
  if (way == 0)
    EXPECT(count_unlike(block->bytes, size < block->size ? size : block->size, block->mark), 0);
  if (way == 1)
    EXPECT(count_unlike(block->bytes, size, 0), 0);
  EXPECT((uintptr_t)block->bytes % (way == 2 ? alignment : size < 16 ? 8 : 16), 0);
  EXPECT(malloc_usable_size(block->bytes) >= size, 1);
  block->size = size;
  memset(block->bytes, block->mark = rand_r(seed), size);
}

int main(void) {
#pragma omp parallel num_threads(3)
  {
    unsigned seed = omp_get_thread_num();
    struct Block *blocks = calloc(slots, sizeof *blocks);
    for (int step = 1; step <= steps; ++step) {
      change(blocks + rand_r(&seed) % slots, &seed);
      if (step % 60 != 0)
        continue;
#pragma omp target teams distribute
      for (int slot = 0; slot < slots; ++slot) {
        for (size_t at = 0; at < blocks[slot].size; at += stride)
          ++blocks[slot].bytes[at];
        ++blocks[slot].mark;
      }
      for (int slot = 0; slot < slots; ++slot)
        EXPECT(count_unlike(blocks[slot].bytes, blocks[slot].size, blocks[slot].mark), 0);
    }
  }

  void *volatile none = malloc(SIZE_MAX - opaque(5));
  EXPECT(none == NULL && *(volatile int *)&errno == ENOMEM, 1);
  EXPECT((none = calloc(SIZE_MAX / opaque(2), 4)) == NULL, 1);
  void *unaligned = NULL;
  EXPECT(posix_memalign(&unaligned, opaque(24), 8), EINVAL);
  return failures != 0;
}
