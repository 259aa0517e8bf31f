// Loops whose iterations clang miscounts.
// RUN: %run
#include "expect.h"

int main(void) {
  const int n = opaque(20);
  int count = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : count)
  for (int i = 0; i < n; ++i)
    for (int j = i; j != n; ++j)
      ++count;
  EXPECT(count, 210);

  count = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : count)
  for (int i = 0; i < n; ++i)
    for (int j = i; 0 != j; --j)
      ++count;
  EXPECT(count, 190);

  // With a thread for each of 2^64 - 10 iterations, this would not end.
  const long long first = n + 10;
#pragma omp target teams distribute parallel for map(count)
  for (long long i = first; i < n; ++i)
    count = 0;
  EXPECT(count, 190);
  return failures != 0;
}
