// Kernels call functions with variable arguments.
// RUN: %run
#include "expect.h"

#include <stdarg.h>

#pragma omp begin declare target
static double weigh(int count, ...) {
  va_list rest;
  va_start(rest, count);
  double sum = 0;
  for (int term = 0; term < count; ++term) {
    const int weight = va_arg(rest, int);
    sum += weight * va_arg(rest, double);
  }
  va_end(rest);
  return sum;
}
#pragma omp end declare target

int main(void) {
  double sums[40];
#pragma omp target teams distribute parallel for map(from : sums)
  for (int i = 0; i < COUNT(sums); ++i)
    sums[i] = weigh(2, 3, 0.5, i, 2.0);
  for (int i = 0; i < COUNT(sums); ++i)
    EXPECT(sums[i], 1.5 + 2 * i);
  return failures != 0;
}
