// Heat spreads into a square plate from its upper edge. docs/tutorial.md moves this program to the GPU.
#include <stdio.h>
#include <stdlib.h>

static void sweep(int n, const double *from, double *to) {
  for (int row = 1; row < n - 1; ++row)
    for (int column = 1; column < n - 1; ++column) {
      const int i = row * n + column;
      to[i] = (from[i - n] + from[i + n] + from[i - 1] + from[i + 1]) / 4;
    }
}

int main(void) {
  const int n = 512;
  double *grid = calloc(n * n, sizeof(double));
  double *next = calloc(n * n, sizeof(double));
  for (int column = 0; column < n; ++column) {
    grid[column] = 100;
    next[column] = 100;
  }

  for (int step = 1; step <= 100; ++step) {
    sweep(n, grid, next);
    sweep(n, next, grid);
    if (step % 50 == 0)
      printf("step %d: %.4f\n", step, grid[10 * n + n / 2]);
  }
  free(grid);
  free(next);
}
