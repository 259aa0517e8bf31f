// A host function pointer leads, through the table that the runtime builds, to the GPU's version of the
// function. An x86-64 image has no such table and calls the host's version.
// UNSUPPORTED: remote && cpu
// RUN: %run 2>&1 | %check %if gpu %{ --check-prefixes=CHECK,GPU %}
#include "support.h"

int twice(int x) { return 2 * x; }
static int square(int x) { return x * x; }
int negate(int x) { return -x; }
int on_host(int unused) { return omp_is_initial_device(); }
#pragma omp declare target to(twice, square, negate, on_host) indirect

typedef int (*Function)(int);

int main(void) {
  Function functions[4] = {negate, twice, square, on_host};
  int results[4];
#pragma omp target map(to : functions) map(from : results)
  for (int i = 0; i < 4; ++i)
    results[i] = functions[i](7);
  // CHECK: results: -7 14 49
  // GPU-NEXT: on the host: 0
  print_ints("results", results, 3);
  printf("on the host: %d\n", results[3]);

  // A pointer that is passed to the kernel arrives translated.
  Function passed = functions[3];
#pragma omp target map(from : results[0])
  results[0] = passed(7);
  // CHECK: passed, on the host: 0
  printf("passed, on the host: %d\n", results[0]);
}
