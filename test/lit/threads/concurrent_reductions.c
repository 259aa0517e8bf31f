// Reductions in flight at the same time do not share scratch memory.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { SLOTS = 64, N = 10000 };

static void report(const char *label, const long *sums) {
  int wrong = 0;
  for (int s = 0; s < SLOTS; ++s)
    wrong += sums[s] != (long)N * (s + 1);
  printf("%s: %d wrong\n", label, wrong);
}

int main(void) {
  long blocking[SLOTS], deferred[SLOTS];
#pragma omp parallel for num_threads(8)
  for (int s = 0; s < SLOTS; ++s) {
    long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < N; ++i)
      sum += s + 1;
    blocking[s] = sum;
  }
  // CHECK: blocking: 0 wrong
  report("blocking", blocking);

  for (int s = 0; s < SLOTS; ++s) {
    long *result = &deferred[s];
    *result = 0;
#pragma omp target teams distribute parallel for map(result[0 : 1]) reduction(+ : result[0 : 1]) nowait
    for (int i = 0; i < N; ++i)
      result[0] += s + 1;
  }
#pragma omp taskwait
  // CHECK-NEXT: deferred: 0 wrong
  report("deferred", deferred);
}
