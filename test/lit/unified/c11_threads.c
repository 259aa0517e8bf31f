// Kernels reach a C11 thread's stack, also where an earlier thread had its own, and a second, longer section
// of memory that no allocator knows.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: %run
#include "expect.h"

#include <threads.h>

#pragma omp requires unified_shared_memory

enum { length = 32 * 1024 };
static thread_local int table[length];

static int add_one(int *values) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < length; ++i)
    sum += values[i]++;
  return sum;
}

static int work(void *round) {
  int values[length];
  for (int i = 0; i < length; ++i)
    values[i] = *(int *)round;
  EXPECT(add_one(values), length * *(int *)round);
  return -values[length - 1];
}

static void fill(int *values, int count) {
#pragma omp target teams distribute parallel for map(values[0 : count])
  for (int i = 0; i < count; ++i)
    values[i] = i;
}

int main(void) {
  for (int round = 1; round <= 3; ++round) {
    thrd_t thread;
    int result = 0;
    EXPECT(thrd_create(&thread, work, &round), thrd_success);
    thrd_join(thread, &result);
    EXPECT(result, -round - 1);
  }
  fill(table, 100);
  fill(table, length);
  EXPECT(table[length - 1], length - 1);
  return failures != 0;
}
