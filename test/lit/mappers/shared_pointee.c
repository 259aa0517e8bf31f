// Elements that point at the same storage share one device copy of it.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int amount, *total;
} Share;
#pragma omp declare mapper(Share share) map(share, share.total[0 : 1])

int main(void) {
  int total = 1000;
  Share shares[3] = {{1, &total}, {20, &total}, {300, &total}};
#pragma omp target map(shares[0 : 3])
  for (int i = 0; i < 3; ++i)
    *shares[i].total += shares[i].amount;
  // CHECK: total 1321, present 0
  printf("total %d, present %d\n", total, is_present(&total));
}
