// A process can exit while deferred constructs are still running, and keeps its status.
// RUN: %exits 3 %run 2>&1 | %check
// RUN: env FERRY_PROFILE_JSON=/dev/null %exits 3 %run 2>&1 | %check
#include "support.h"

static int data[8][100000];

int main(void) {
#pragma omp target
  ;
  for (int row = 0; row < 8; ++row) {
    int *const values = data[row];
#pragma omp target map(values[0 : 100000]) nowait
    for (volatile int i = 0; i < 100000; ++i)
      values[i] += i;
  }
  // CHECK: leaving
  puts("leaving");
  exit(3);
}
