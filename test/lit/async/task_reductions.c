// Target tasks that take part in a task reduction lose no update, whichever threads create them.
// RUN: %run
// RUN: env OMP_TARGET_OFFLOAD=disabled %run
#include "expect.h"

int main(void) {
  enum { makers = 8, rounds = 40, terms = 500 };
  long total = 1;
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup task_reduction(+ : total)
  for (int maker = 0; maker < makers; ++maker) {
#pragma omp task shared(total)
    for (int round = 0; round < rounds; ++round) {
#pragma omp target in_reduction(+ : total) nowait
      for (volatile int term = 0; term < terms; ++term)
        *(volatile long *)&total += 1;
    }
#pragma omp task in_reduction(+ : total)
    total += 1000;
  }
  EXPECT(total, 1 + makers * (rounds * terms + 1000));
  return failures != 0;
}
