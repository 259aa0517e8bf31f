// A program's own mapping is reached once a construct has named it, and kernels never see pages that it has
// lost since.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check --allow-empty
// CHECK-NOT: line
// RUN: %aborts unnamed 2>&1 | %check --check-prefix=UNNAMED
#define _GNU_SOURCE
#include "expect.h"

#include <sys/mman.h>
#include <unistd.h>

#pragma omp requires unified_shared_memory

enum { page = 4096, size = 64 * page, last = size / sizeof(int) - 1 };

static int *map(void *where, int flags) {
  return mmap(where, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

static int read_named(const int *values, int index) {
  int result = 0;
#pragma omp target map(from : result)
  result = values[index];
  return result;
}

static int read_unnamed(const int *values, int index) {
  const int **holder = malloc(sizeof *holder);
  *holder = values;
  int result = 0;
#pragma omp target map(from : result)
  result = (*holder)[index];
  free(holder);
  return result;
}

int main(int count, char **arguments) {
  int *values = map(NULL, 0);
  if (count > 1) {
    printf("mapped %p\n", (void *)values);
    // UNNAMED: mapped [[ADDRESS:0x[0-9a-f]+]]
    // UNNAMED: ferry: error: {{.*}}own_mappings.c:{{.*}} failed: {{.*}}
    // UNNAMED: note: at offset 0, 'holder' holds the address [[ADDRESS]], in memory that is not registered
    // UNNAMED: help: kernels reach memory from mmap once a construct has named it{{.*}}
    return read_unnamed(values, 0);
  }

  values[last] = 1;
  EXPECT(read_named(values, last), 1);
  EXPECT(read_unnamed(values, last), 1);

  madvise(values + last / 2 + 1, size / 2, MADV_DONTNEED);
  values[last] = 2;
  EXPECT(read_unnamed(values, last), 2);

  map(values, MAP_FIXED)[last] = 3;
  EXPECT(read_named(values, last), 3);

  munmap(values, page);
  values[last] = 4;
  EXPECT(read_unnamed(values, last), 4);

  munmap(values, size);
  values = map(values, 0);
  values[last] = 5;
#pragma omp target enter data map(to : values[0 : 1])
  EXPECT(read_unnamed(values, last), 5);

  values = mremap(values, size, 100 * size, MREMAP_MAYMOVE);
  values[2 * last] = 6;
  EXPECT(read_named(values, last) + read_named(values, 2 * last), 11);

  // The first half cannot grow in place, and stays one mapping with all its pages.
  int *fixed = map(NULL, 0);
  fixed[last / 2] = 9;
  EXPECT(mremap(fixed, size / 2, size, 0) == MAP_FAILED, 1);
  EXPECT(read_named(fixed, 0) + read_unnamed(fixed, last / 2), 9);

  // A private copy of a file gets a page of its own only when it is written.
  FILE *file = tmpfile();
  fwrite(values, 1, size, file);
  fflush(file);
  int *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  EXPECT(read_named(contents, last), 5);
  mprotect(contents, size, PROT_READ | PROT_WRITE);
  contents[last] = 7;
  EXPECT(read_unnamed(contents, last), 7);

  // A guard page in the heap.
  int *guarded = aligned_alloc(page, 2 * page);
  mprotect(guarded, page, PROT_NONE);
  guarded[page / sizeof(int)] = 8;
  EXPECT(read_unnamed(guarded, page / sizeof(int)), 8);
  mprotect(guarded, page, PROT_READ | PROT_WRITE);
  guarded[0] = 9;
  EXPECT(read_unnamed(guarded, 0), 9);
  return failures != 0;
}
