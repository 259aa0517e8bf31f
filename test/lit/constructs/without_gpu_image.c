// A program with only a CPU image gets the passes too. Without them this scan would give no running sum.
// REQUIRES: cpu
// BUILD: %cc-cpu-only -Wno-pass-failed %s -o %t
// RUN: %run
#include "expect.h"

int main(void) {
  enum { count = 500 };
  static int sums[count];
  int *out = sums, total = 0;
#pragma omp target map(out[0 : count], total)
#pragma omp simd reduction(inscan, + : total)
  for (int i = 0; i < count; ++i) {
    total += i;
#pragma omp scan inclusive(total)
    out[i] = total;
  }
  for (int i = 0; i < count; ++i)
    EXPECT(sums[i], i * (i + 1) / 2);
  return failures != 0;
}
