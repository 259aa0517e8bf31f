// Reductions across teams, of several sizes and in turn, so that reused scratch memory must be clean.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int value, index;
} Peak;
#pragma omp declare reduction(highest:Peak : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out)      \
    initializer(omp_priv = {-1, -1})

enum { N = 1000000 };

int main(void) {
  for (int round = 0; round < 3; ++round) {
    long sum = 5;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (long i = 0; i < N; ++i)
      sum += i;

    double halves = 0;
    int lowest = N, parity = 0;
#pragma omp target teams distribute parallel for reduction(+ : halves) reduction(min : lowest)               \
    reduction(^ : parity)
    for (int i = 1; i <= N; ++i) {
      halves += 0.5;
      lowest = i + 6 < lowest ? i + 6 : lowest;
      parity ^= i;
    }

    Peak peak = {-1, -1};
#pragma omp target teams distribute parallel for reduction(highest : peak)
    for (int i = 0; i < 1000; ++i) {
      Peak here = {i * 7 % 1000, i};
      if (here.value > peak.value)
        peak = here;
    }
    printf("%ld %.1f %d %d %d@%d\n", sum, halves, lowest, parity, peak.value, peak.index);
  }
  // CHECK-COUNT-3: 499999500005 500000.0 7 1000000 999@857

  int bins[4] = {0};
#pragma omp target teams distribute parallel for reduction(+ : bins)
  for (int i = 0; i < 1002; ++i)
    ++bins[i % 4];
  // CHECK-NEXT: array: 251 251 250 250
  print_ints("array", bins, 4);

  // A GPU's reduction buffer has 1024 slots, which this many teams must share.
  int teams = 3000, count = 0;
  if (strcmp(getenv("FERRY_DEVICE"), "gpu") != 0)
    teams = 2;
#pragma omp target teams distribute num_teams(teams) reduction(+ : count)
  for (int i = 0; i < 9000; ++i)
    ++count;
  // CHECK-NEXT: many teams: 9000
  printf("many teams: %d\n", count);
}
