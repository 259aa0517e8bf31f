// A [0:1] dimension looks like the record that closes a strided section's description. These sections are
// the ones where the description's size agrees with the wrong reading.
// RUN: %run 2>&1 | %check
#include "support.h"
#include <string.h>

char tiny[4][5][2];
double grid[3][4][5][6];

static int count_set(const void *array, size_t size) {
  int set = 0;
  for (size_t i = 0; i < size; ++i)
    set += ((const char *)array)[i] != 0;
  return set;
}

int main(int argc, char **argv) {
  (void)argv;
  const int two = argc + 1, six = argc + 5;
  memset(tiny, 1, sizeof tiny);
  memset(grid, 1, sizeof grid);
#pragma omp target enter data map(to : tiny, grid)

  memset(tiny, 0, sizeof tiny);
#pragma omp target update from(tiny[1 : 2][0 : 1][0 : 1])
  printf("constant: %d %d %d\n", count_set(tiny, sizeof tiny), tiny[1][0][0], tiny[2][0][0]);
  // CHECK: constant: 2 1 1

  memset(tiny, 0, sizeof tiny);
#pragma omp target update from(tiny[1 : 3][0 : 1][0 : two])
  printf("variable: %d %d %d\n", count_set(tiny, sizeof tiny), tiny[1][0][0], tiny[3][0][1]);
  // CHECK: variable: 6 1 1

  memset(grid, 0, sizeof grid);
#pragma omp target update from(grid[0 : 2][1 : 1][0 : 1][0 : six])
  printf("whole row: %d %d\n", count_set(grid, sizeof grid), count_set(grid[1][1][0], sizeof grid[1][1][0]));
  // CHECK: whole row: 96 48
}
