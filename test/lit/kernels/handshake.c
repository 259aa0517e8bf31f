// Two kernels order their accesses by atomics, which stand in functions that are not inlined. So no load of
// one kernel may be reused across those calls.
// UNSUPPORTED: remote
// RUN: %run
#include "expect.h"

__attribute__((noinline)) static void pass_turn(int *turn, int next) {
  __atomic_store_n(turn, next, __ATOMIC_RELEASE);
}

__attribute__((noinline)) static void await_turn(int *turn, int own) {
  while (__atomic_load_n(turn, __ATOMIC_ACQUIRE) != own) {
  }
}

int main(void) {
  int value[1] = {10}, turn[1] = {0}, seen[2] = {0, 0};
#pragma omp target data map(value, turn, seen)
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target
    {
      seen[0] = value[0];
      pass_turn(turn, 1);
      await_turn(turn, 2);
      seen[1] = value[0];
    }
  } else {
#pragma omp target
    {
      await_turn(turn, 1);
      value[0] = 20;
      pass_turn(turn, 2);
    }
  }
  EXPECT(seen[0], 10);
  EXPECT(seen[1], 20);
  return failures != 0;
}
