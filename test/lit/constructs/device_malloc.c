// Memory that one kernel allocates is there for the next.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  uintptr_t block;
  int sum = 0;
#pragma omp target map(from : block)
  {
    int *values = malloc(1000 * sizeof(int));
    for (int i = 0; i < 1000; ++i)
      values[i] = i;
    block = (uintptr_t)values;
  }
#pragma omp target map(tofrom : sum)
  {
    for (int i = 0; i < 1000; ++i)
      sum += ((int *)block)[i];
    free((int *)block);
  }
  // CHECK: sum: 499500
  printf("sum: %d\n", sum);
}
