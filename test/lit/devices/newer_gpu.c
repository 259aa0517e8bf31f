// A GPU that is newer than the program's runs it, from its PTX.
// REQUIRES: real-gpu
// BUILD: %cc-for-older-gpu --no-cpu-image %s -o %t
// RUN: %run 2>&1 | %check
#include "support.h"

int scale = 3;
#pragma omp declare target(scale)

int main(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 1000; ++i) {
    int *own = malloc(sizeof *own);
    *(volatile int *)own = i;
    sum += scale * *own;
    free(own);
    if (i == 7)
      printf("on the GPU: %d\n", !omp_is_initial_device());
  }
  // CHECK: on the GPU: 1
  // CHECK-NEXT: 1498500
  printf("%ld\n", sum);
}
