// Memory is touched when it is used, and can be given back.
// A process that has only allocated can fork children that offload.
// REQUIRES: gpu
// UNSUPPORTED: remote, sanitizer
// RUN: %run
#include "expect.h"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma omp requires unified_shared_memory

static long resident_mebibytes(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  EXPECT(fscanf(file, "%*d %ld", &pages), 1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE) >> 20;
}

static char increment(char *byte) {
#pragma omp target
  ++*byte;
  return *byte;
}

int main(void) {
  char *input = memset(malloc(1 << 20), 4, 1 << 20);
  if (fork() == 0)
    exit(increment(input) == 5 && increment(calloc(1, 1 << 20)) == 1 ? 0 : 1);
  int status = 1;
  wait(&status);
  EXPECT(status, 0);
  EXPECT(increment(input), 5);

  const long before = resident_mebibytes();
  char *zeros = calloc(1, 400 << 20);
  EXPECT(zeros[opaque(300 << 20)], 0);
  EXPECT(resident_mebibytes() - before < 60, 1);

  enum { count = 3000, size = 100000 };
  static char *blocks[count];
  for (int round = 1; round <= 2; ++round) {
    for (int index = 0; index < count; ++index)
      blocks[index] = memset(malloc(size), round, size);
    EXPECT(increment(blocks[count / 2]), round + 1);
    for (int index = 0; index < count; ++index)
      free(blocks[index]);
    malloc_trim(0);
    EXPECT(resident_mebibytes() - before < 100, 1);
  }
  return failures != 0;
}
