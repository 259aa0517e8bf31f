// `loop bind(parallel)` may be nested in another `loop`, as under NVHPC.
// RUN: %run
#include "expect.h"

struct Grid {
  static constexpr int rows = 6;
  static constexpr int columns = 50;

  void visit() {
#pragma omp target teams loop bind(teams) map(visits, sums)
    for (int row = 0; row < rows; ++row) {
      int sum = 0;
#pragma omp loop bind(parallel)
      for (int column = 0; column < columns; ++column)
        ++visits[row][column];
#pragma omp loop reduction(+ : sum) bind(parallel)
      for (int column = 0; column < columns; ++column)
        sum += visits[row][column];
      sums[row] = sum;
    }
    // This one does bind to a parallel region.
#pragma omp target parallel num_threads(4) map(visits)
    {
#pragma omp loop bind(parallel)
      for (int column = 0; column < columns; ++column)
#pragma omp atomic
        ++visits[0][column];
    }
  }

  int visits[rows][columns] = {};
  int sums[rows] = {};
};

int main() {
  Grid grid;
  grid.visit();
  for (int row = 0; row < Grid::rows; ++row) {
    EXPECT(grid.sums[row], Grid::columns);
    for (const int count : grid.visits[row])
      EXPECT(count, row == 0 ? 2 : 1);
  }
  return failures != 0;
}
