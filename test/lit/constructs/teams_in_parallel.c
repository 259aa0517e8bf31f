// Each thread of a parallel region runs teams on the host. Their loops are whole, and the `single` constructs
// after them still run.
// RUN: %run
#include "expect.h"

int main(int argc, char **argv) {
  enum { rounds = 3, count = 100 };
  int singles = 0, sums = 0, threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : sums)
  for (int round = 0; round < rounds; ++round) {
#pragma omp single
    {
      ++singles;
      threads = omp_get_num_threads();
    }
    int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) if (target : argc > 1)
    for (int i = 0; i < count; ++i)
      sum += 1;
#pragma omp target teams distribute num_teams(2) reduction(+ : sum) if (argc > 1)
    for (int i = 0; i < count; ++i)
      sum += 1;
    sums += sum;
  }
  EXPECT(singles, rounds);
  EXPECT(sums, 2 * count * rounds * threads);
  return failures != 0;
}
