// The array of a nested member is mapped without its struct. A region that brings the struct finds the array
// all the same.
// RUN: %run
#include "expect.h"

#include <omp.h>

struct Grid {
  int size;
  struct {
    int *cells;
  } level;
};

int main(void) {
  int cells[3] = {1, 2, 3};
  struct Grid grid = {3, {cells}};
#pragma omp target enter data map(to : grid.level.cells[0 : 3])
  EXPECT(omp_target_is_present(&grid, omp_get_default_device()), 0);
#pragma omp target
  grid.size += grid.level.cells[2];
#pragma omp target exit data map(release : grid.level.cells[0 : 3])
  EXPECT(grid.size, 6);

  const struct Grid *pointer = &grid;
#pragma omp target data map(pointer->level.cells[0 : 3])
#pragma omp target
  pointer->level.cells[0] = 9;
  EXPECT(cells[0], 9);
  return failures != 0;
}
