// A region that is not inlined, and whose team ends inside a warp, runs many times. The warp's other threads
// return from it while the team still waits in its barriers.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image -O0 %s -o %t
// RUN: %run
#include "expect.h"

int main(void) {
  enum { rows = 9, columns = 200 };
  FOR_TEAM_SIZES(size) {
    long sums[rows] = {0};
#pragma omp target teams distribute num_teams(2) map(sums)
    for (int row = 0; row < rows; ++row) {
      long sum = row;
#pragma omp parallel for num_threads(size) schedule(guided) reduction(+ : sum)
      for (int column = 0; column < columns; ++column)
        sum += column;
      sums[row] = sum;
    }
    for (int row = 0; row < rows; ++row)
      EXPECT(sums[row], row + columns * (columns - 1) / 2);
  }
  return failures != 0;
}
