// A construct whose `nowait` has a false condition has finished when it returns.
// REQUIRES: clang-22
// BUILD: %cc -fopenmp-version=60 %s -o %t
// RUN: %run
// RUN: env FERRY_CPU_JITTER=3 %run
#include "expect.h"

// clang-tidy does not know the form.
#ifdef __clang_analyzer__
#define NOWAIT(condition) nowait
#else
#define NOWAIT(condition) nowait(condition)
#endif

static int triple(int value, int is_deferred) {
#pragma omp target NOWAIT(is_deferred) map(value)
  value *= 3;
  if (is_deferred) {
#pragma omp taskwait
  }
  return value;
}

static int triple_and_update(int value) {
#pragma omp target enter data map(to : value) NOWAIT(0)
#pragma omp target map(alloc : value) NOWAIT(0)
  value *= 3;
#pragma omp target exit data map(from : value) NOWAIT(0)
  return value;
}

int main(void) {
  for (int round = 0; round < 20; ++round) {
    EXPECT(triple(round, round % 2), 3 * round);
    EXPECT(triple_and_update(round), 3 * round);
  }
  return failures != 0;
}
