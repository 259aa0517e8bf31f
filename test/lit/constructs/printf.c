// What a region prints has appeared by the time that the construct returns.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  char word[] = "ferried";
  printf("before\n");
#pragma omp target map(to : word)
  printf("%d %.2f %s %lld\n", 42, 2.5, word, 1LL << 40);
  printf("between\n");
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 3; ++i)
    printf("iteration %d\n", i);
  printf("after\n");
}
// CHECK: before
// CHECK-NEXT: 42 2.50 ferried 1099511627776
// CHECK-NEXT: between
// CHECK-DAG: iteration 0
// CHECK-DAG: iteration 1
// CHECK-DAG: iteration 2
// CHECK: after
