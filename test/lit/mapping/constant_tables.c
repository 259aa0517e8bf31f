// Constants that a construct maps `tofrom`, by default or by name, are not copied back into read-only memory.
// RUN: %run
#include "expect.h"

static const double weights[3] = {1, 2, 3};
const struct {
  int values[2];
} limits = {{4, 5}};
/// The loader fills this in, and then seals it.
static const struct {
  const char *name;
  int size;
} kinds[2] = {{"wide", 8}, {"narrow", 4}};

static int count_letters(const char *text, int length) {
  int count = 0;
#pragma omp target map(text[0 : length], count)
  for (int i = 0; i < length; ++i)
    count += text[i] == 'r';
  return count;
}

int main(int argc, char **argv) {
  static const int own[2] = {7, 8};
  double sum = 0;
#pragma omp target map(sum)
  sum = weights[argc] + limits.values[argc] + own[argc] + kinds[argc].size;
  EXPECT(sum, 19);

#pragma omp target data map(weights)
  {
#pragma omp target teams distribute parallel for reduction(+ : sum) nowait
    for (int i = 0; i < 3; ++i)
      sum += weights[i];
#pragma omp taskwait
  }
  EXPECT(sum, 25);
  EXPECT(count_letters("ferry", 5), 2);
  return failures != 0;
}
