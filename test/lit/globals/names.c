// Functions, variables and kernels may have names that are not ASCII.
// RUN: %run 2>&1 | %check
#include "support.h"

#pragma omp begin declare target
int größe = 1;
__attribute__((noinline)) int doppelt_so_groß(void) { return 2 * größe; }
#pragma omp end declare target

static int übergeben(void) {
  int result = 0;
  größe = 21;
#pragma omp target update to(größe)
#pragma omp target teams distribute parallel for reduction(+ : result)
  for (int i = 0; i < 10; ++i)
    result += doppelt_so_groß();
  return result;
}

// CHECK: 420
int main(void) { printf("%d\n", übergeben()); }
