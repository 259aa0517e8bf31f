// The host updates static variables that lie in a namespace, or in a device function.
// RUN: %run
#include "expect.h"

namespace physics {
#pragma omp begin declare target
static int weights[9] = {1};
int *table() {
  static int entries[9] = {2};
  return entries;
}
#pragma omp end declare target

int sum_after_updates() {
  int *entries = table();
  weights[8] = 30;
  entries[8] = 400;
#pragma omp target update to(weights, entries[0 : 9])
  int sum = 0;
#pragma omp target map(from : sum)
  sum = weights[0] + weights[8] + table()[0] + table()[8];
  return sum;
}
} // namespace physics

int main() {
  EXPECT(physics::sum_after_updates(), 433);
  return failures != 0;
}
