// A counter of 32 bits may come as near to its type's limit as it likes. The simulator would take minutes.
// REQUIRES: real-gpu
// RUN: %run
#include "expect.h"

#include <limits.h>

int main(void) {
  const unsigned most = UINT_MAX - opaque(0);
  const int most_signed = INT_MAX - opaque(0);
  unsigned long combined = 0, chunked = 0, teams = 0, is_signed = 0;
  unsigned last = 0;
#pragma omp target teams distribute parallel for reduction(+ : combined)
  for (unsigned i = 0; i < most; ++i)
    combined += i % 1024 == 0;
#pragma omp target teams distribute parallel for dist_schedule(static, 100000) schedule(static, 7)           \
    reduction(+ : chunked)
  for (unsigned i = 0; i < most; ++i)
    chunked += i % 1024 == 0;
#pragma omp target teams distribute reduction(+ : teams)
  for (unsigned i = 0; i < most; ++i)
    teams += i % 1024 == 0;
#pragma omp target teams distribute parallel for reduction(+ : is_signed)
  for (int i = 0; i < most_signed; ++i)
    is_signed += i % 1024 == 0;
#pragma omp target teams distribute parallel for num_teams(1000) lastprivate(last)
  for (unsigned i = 0; i < most; ++i)
    last = i;
  EXPECT(combined, 1 << 22);
  EXPECT(chunked, 1 << 22);
  EXPECT(teams, 1 << 22);
  EXPECT(is_signed, 1 << 21);
  EXPECT(last, UINT_MAX - 1);
  return failures != 0;
}
