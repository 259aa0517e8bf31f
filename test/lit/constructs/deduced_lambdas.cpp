// A generic lambda gets its repairs also if `decltype` is the first to need it. A `scan` may stand in a
// template.
// RUN: %run
#include "expect.h"

template <class Work> auto call(Work work) -> decltype(work(1)) { return work(1); }

int main() {
  int last = 0;
  call([&](auto step) {
#pragma omp target teams distribute parallel for lastprivate(last)
    for (int i = 0; i < 10; ++i)
      last = i + step;
  });
  EXPECT(last, 10);

  int found[2];
#pragma omp target map(from : found)
  call([&](auto start) {
    for (int round = 0; round < 2; ++round) {
      int place = -1;
#pragma omp parallel for lastprivate(conditional : place)
      for (int i = 0; i < 8; ++i)
        if (i == start + 4 - 3 * round)
          place = i;
      found[round] = place;
    }
  });
  EXPECT(found[0], 5);
  EXPECT(found[1], 2);

  int sums[8];
#pragma omp target map(from : sums)
  call([&](auto start) {
    int sum = start;
#pragma omp parallel for reduction(inscan, + : sum)
    for (int i = 0; i < 8; ++i) {
      sum += i;
#pragma omp scan inclusive(sum)
      sums[i] = sum;
    }
  });
  EXPECT(sums[7], 29);
  return failures != 0;
}
