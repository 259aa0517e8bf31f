// Deferred regions share read-only tiles: one that finds a tile present must wait for its upload.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { TILES = 3, SIDE = 24, CELLS = SIDE * SIDE, ROUNDS = 10 };
static int a[TILES][TILES][CELLS], b[TILES][TILES][CELLS], c[TILES][TILES][CELLS],
    expected[TILES][TILES][CELLS];

#pragma omp begin declare target
static int dot(const int *x, const int *y, int cell) {
  int sum = 0;
  for (int k = 0; k < SIDE; ++k)
    sum += x[cell / SIDE * SIDE + k] * y[k * SIDE + cell % SIDE];
  return sum;
}
#pragma omp end declare target

static void multiply(void) {
#pragma omp parallel for collapse(2) num_threads(4)
  for (int i = 0; i < TILES; ++i)
    for (int j = 0; j < TILES; ++j)
      for (int k = 0; k < TILES; ++k) {
        int *x = a[i][k], *y = b[k][j], *z = c[i][j];
#pragma omp target teams distribute parallel for map(to : x[0 : CELLS], y[0 : CELLS]) map(z[0 : CELLS])      \
    nowait                                                                                                   \
    depend(inout : *z)
        for (int cell = 0; cell < CELLS; ++cell)
          z[cell] += dot(x, y, cell);
        for (int cell = 0; cell < CELLS; ++cell)
          expected[i][j][cell] += dot(x, y, cell);
      }
}

int main(void) {
  int wrong = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    for (int i = 0; i < TILES; ++i)
      for (int j = 0; j < TILES; ++j)
        for (int cell = 0; cell < CELLS; ++cell)
          a[i][j][cell] = random_below(100), b[i][j][cell] = random_below(100);
    multiply();
    wrong += memcmp(c, expected, sizeof c) != 0;
  }
  // CHECK: 0 wrong products
  printf("%d wrong products\n", wrong);
}
