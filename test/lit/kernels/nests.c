// Each spelling of a nest gives the serial result, whether its loops are long, short or empty.
// RUN: %run
#include "expect.h"

enum { most = 70 };
static int grid[most][most], sums[most];

#pragma omp begin declare target
static void fill_row(int *row, int j, int n) {
#pragma omp loop bind(thread)
  for (int i = 0; i < n; ++i)
    row[i] += i + j;
}
#pragma omp end declare target

static void run_nests(int m, int n) {
#pragma omp target teams loop
  for (int j = 0; j < m; ++j)
#pragma omp loop
    for (int i = 0; i < n; ++i)
      grid[j][i] = i + j;
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; ++j)
    fill_row(grid[j], j, n);
#pragma omp target teams distribute
  for (int j = 0; j < m; ++j) {
    int reversed[most];
#pragma omp simd
    for (int i = 0; i < n; ++i)
      reversed[n - 1 - i] = grid[j][i];
    int sum = j;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < n; ++i)
      sum += reversed[i] * (i + 1);
    sums[j] = sum;
  }
}

static int count_triangle(int first, int n) {
  int count = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : count)
  for (int j = 0; j < n; ++j)
    for (int i = first; i < j; ++i)
      ++count;
  return count;
}

int main(void) {
  const int lengths[] = {0, 1, 33, most};
  for (int shape = 0; shape < 16; ++shape) {
    const int m = lengths[shape / 4], n = lengths[shape % 4];
    memset(grid, 0, sizeof grid);
    run_nests(m, n);
    for (int j = 0; j < most; ++j) {
      int sum = j;
      for (int i = 0; i < most; ++i) {
        EXPECT(grid[j][i], j < m && i < n ? 2 * (i + j) : 0);
        sum += grid[j][i] * (n - i);
      }
      if (j < m)
        EXPECT(sums[j], sum);
    }
  }
  EXPECT(count_triangle(opaque(0), 10), 45);
  EXPECT(count_triangle(opaque(5), 10), 10);
  EXPECT(count_triangle(opaque(20), 10), 0);
  return failures != 0;
}
