// When threads map one variable at once, a count change and its copy act as one step.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { REGIONS = 8192, N = 100000 };
static int table[N];

int main(void) {
  int sum = 0;
#pragma omp parallel for num_threads(8)
  for (int i = 0; i < REGIONS; ++i) {
#pragma omp target map(tofrom : sum)
#pragma omp atomic
    ++sum;
  }
  // CHECK: sum 8192, present 0
  printf("sum %d, present %d\n", sum, is_present(&sum));

  int stale = 0;
  for (int round = 1; round <= 30; ++round) {
    table[N - 1] = round;
#pragma omp parallel num_threads(8) reduction(+ : stale)
    {
      int seen;
#pragma omp target map(to : table) map(from : seen)
      seen = table[N - 1];
      stale += seen != round;
    }
  }
  // CHECK-NEXT: 0 regions ran ahead of the upload
  printf("%d regions ran ahead of the upload\n", stale);
}
