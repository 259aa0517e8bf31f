// `ferry run` gives the heap to a program that was built without it.
// REQUIRES: gpu, clang-19
// BUILD: %cc --llvm-device-runtime -foffload-lto -fopenmp-force-usm %s -o %t
// UNSUPPORTED: remote
// RUN: %ferry run -- %t 2>&1 | %check
#include "support.h"

int main(void) {
  int **nested = malloc(sizeof *nested);
  *nested = calloc(1 << 20, sizeof(int));
#pragma omp target
  (*nested)[5] = 7;
  // CHECK: 7
  printf("%d\n", (*nested)[5]);
}
