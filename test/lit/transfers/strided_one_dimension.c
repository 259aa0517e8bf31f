// A strided update of a one-dimensional array. Clang 19 drops the stride before the runtime sees it.
// UNSUPPORTED: clang-19
// RUN: %run 2>&1 | %check
#include "support.h"

int main(int argc, char **argv) {
  (void)argv;
  int a[10] = {0}, n = 9 + argc;
#pragma omp target data map(to : a)
  {
#pragma omp target
    for (int i = 0; i < 10; ++i) a[i] = 10 + i;
#pragma omp target update from(a[1 : n / 2 : 2])
    // CHECK: odd: 0 11 0 13 0 15 0 17 0 19
    print_ints("odd", a, 10);
#pragma omp target update to(a[0 : 3 : 4])
#pragma omp target update from(a)
    // CHECK-NEXT: every fourth: 0 11 12 13 0 15 16 17 0 19
    print_ints("every fourth", a, 10);
  }
}
