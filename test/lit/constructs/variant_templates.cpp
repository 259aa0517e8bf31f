// `begin declare variant` takes templates, also where two such regions are nested.
// RUN: %run
#include "expect.h"

#pragma omp begin declare target
template <class Number> Number mark(Number value) { return value + 1; }
inline int side() { return 1; }

// clang-tidy has none of the repairs.
#ifndef __clang_analyzer__
#pragma omp begin declare variant match(device = {kind(nohost)})
template <class Number> Number mark(Number value) { return value + 2; }
#pragma omp begin declare variant match(user = {condition(1)})
inline int side() { return 2; }
#pragma omp end declare variant
#pragma omp end declare variant
#endif
#pragma omp end declare target

int main() {
  int on_device = 0;
#pragma omp target map(on_device)
  on_device = mark(10) * side();
  EXPECT(on_device, 24);
  EXPECT(mark(10) * side(), 11);
  return failures != 0;
}
