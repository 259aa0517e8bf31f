// Target tasks that take part in a task reduction lose no update if they have dependences too.
// Under a tool such as Archer, libomp asserts that one wait for dependences never lies within another.
// UNSUPPORTED: sanitizer
// RUN: %run
// RUN: env OMP_TARGET_OFFLOAD=disabled %run
#include "expect.h"

int main(void) {
  enum { makers = 8, rounds = 40, terms = 500 };
  long total = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup task_reduction(+ : total)
  for (int maker = 0; maker < makers; ++maker) {
#pragma omp task shared(total)
    for (int round = 0; round < rounds; ++round) {
      int count = 0;
#pragma omp task depend(out : count) shared(count, total)
      {
#pragma omp target in_reduction(+ : total)
        total += 1;
        count = terms;
      }
#pragma omp target in_reduction(+ : total) depend(in : count) map(to : count) nowait
      for (volatile int term = 0; term < count; ++term)
        *(volatile long *)&total += 1;
#pragma omp taskwait
    }
  }
  EXPECT(total, makers * rounds * (terms + 1));
  return failures != 0;
}
