// A device function's parallel region and its lambda use a `link` variable.
// RUN: %run
#include "expect.h"

int values[8];
#pragma omp declare target link(values)

#pragma omp begin declare target
void add_indices() {
#pragma omp parallel for
  for (int i = 0; i < 8; ++i)
    values[i] += i;
}

int read_last() {
  return [] { return values[7]; }();
}
#pragma omp end declare target

int main() {
  values[7] = 10;
  int last = 0;
#pragma omp target map(values, last)
  {
    add_indices();
    last = read_last();
  }
  EXPECT(values[3], 3);
  EXPECT(last, 17);
  return failures != 0;
}
