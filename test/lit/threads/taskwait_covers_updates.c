// After `taskwait`, a deferred upload has reached the device, so a download cannot overtake it.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { THREADS = 8, ROUNDS = 30, N = 20000 };
static int rows[THREADS][N];

int main(void) {
  int wrong = 0;
#pragma omp parallel for num_threads(THREADS) reduction(+ : wrong)
  for (int t = 0; t < THREADS; ++t) {
    int *row = rows[t];
#pragma omp target data map(alloc : row[0 : N])
    for (int round = 0; round < ROUNDS; ++round) {
      for (int i = 0; i < N; ++i)
        row[i] = t + round + i;
#pragma omp target update to(row[0 : N]) nowait
#pragma omp taskwait
      memset(row, -1, sizeof rows[t]);
#pragma omp target update from(row[0 : N])
      for (int i = 0; i < N; ++i)
        wrong += row[i] != t + round + i;
    }
  }
  // CHECK: 0 wrong
  printf("%d wrong\n", wrong);
}
