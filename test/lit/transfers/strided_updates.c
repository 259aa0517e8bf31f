// Random strided sections move exactly the elements that a loop on the host would.
// Three forms are left out, because clang 19 loses them before the runtime is called:
// - a one-dimensional section, which it passes as a contiguous one;
// - a section whose innermost start is not a constant, likewise;
// - an outer dimension that starts past row 0 and has a step, as it passes only step times row size.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { X = 7, Y = 9, Z = 11, Z_FIRST = 2, ROUNDS = 200 };

typedef struct {
  int first, count, step;
} Slice;

static Slice random_slice(int extent, int first, int step) {
  return (Slice){first, 1 + random_below((extent - 1 - first) / step + 1), step};
}

static Slice random_outer_slice(int extent) {
  int step = 1 + random_below(3);
  return random_slice(extent, step == 1 ? random_below(extent) : 0, step);
}

static int selects(Slice s, int index) {
  return index >= s.first && (index - s.first) % s.step == 0 && (index - s.first) / s.step < s.count;
}

#define SLICE(s) s.first : s.count : s.step

static int grid_errors(int to_device) {
  static char grid[Y][Z];
  Slice y = random_outer_slice(Y), z = random_slice(Z, Z_FIRST, 1 + random_below(3));
  for (int i = 0; i < Y * Z; ++i)
    grid[i / Z][i % Z] = 1 + i;
#pragma omp target data map(to : grid)
  {
    memset(grid, 0, sizeof grid);
    if (to_device) {
#pragma omp target update to(grid[SLICE(y)][Z_FIRST : z.count : z.step])
#pragma omp target update from(grid)
    } else {
#pragma omp target update from(grid[SLICE(y)][Z_FIRST : z.count : z.step])
    }
  }
  int errors = 0;
  for (int i = 0; i < Y * Z; ++i) {
    int moved = selects(y, i / Z) && selects(z, i % Z);
    errors += grid[i / Z][i % Z] != (moved == to_device ? 0 : 1 + i);
  }
  return errors;
}

static int cube_errors(int to_device) {
  static double cube[X][Y][Z];
  Slice x = random_outer_slice(X), y = random_outer_slice(Y),
        z = random_slice(Z, Z_FIRST, 1 + random_below(3));
  for (int i = 0; i < X * Y * Z; ++i)
    cube[i / Z / Y][i / Z % Y][i % Z] = 1 + i;
#pragma omp target data map(to : cube)
  {
    memset(cube, 0, sizeof cube);
    if (to_device) {
#pragma omp target update to(cube[SLICE(x)][SLICE(y)][Z_FIRST : z.count : z.step])
#pragma omp target update from(cube)
    } else {
#pragma omp target update from(cube[SLICE(x)][SLICE(y)][Z_FIRST : z.count : z.step])
    }
  }
  int errors = 0;
  for (int i = 0; i < X * Y * Z; ++i) {
    int moved = selects(x, i / Z / Y) && selects(y, i / Z % Y) && selects(z, i % Z);
    errors += cube[i / Z / Y][i / Z % Y][i % Z] != (moved == to_device ? 0 : 1 + i);
  }
  return errors;
}

int main(void) {
  for (int to_device = 0; to_device < 2; ++to_device) {
    int grids = 0, cubes = 0;
    for (int round = 0; round < ROUNDS; ++round)
      grids += grid_errors(to_device) != 0, cubes += cube_errors(to_device) != 0;
    printf("%s: %d wrong grids, %d wrong cubes\n", to_device ? "to" : "from", grids, cubes);
  }
  // CHECK: from: 0 wrong grids, 0 wrong cubes
  // CHECK-NEXT: to: 0 wrong grids, 0 wrong cubes
}
