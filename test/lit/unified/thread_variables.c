// A kernel can follow a pointer to the main thread's own variables.
// REQUIRES: gpu
// UNSUPPORTED: remote, sanitizer
// RUN: %run
#include "expect.h"

#pragma omp requires unified_shared_memory

static _Thread_local int counts[3000];

static void count_last(int *values) {
#pragma omp target
  ++values[2999];
}

int main(void) {
  count_last(counts);
  EXPECT(counts[2999], 1);
  return failures != 0;
}
