// A diffusion solver that maps its grids on every sweep. docs/debugging.md profiles it.
//
//   ferry-cc -O2 naive.c -o naive && ferry run --profile -- ./naive
//   ferry-cc -O2 -DMAP_ONCE naive.c -o fixed

#include <stdio.h>
#include <stdlib.h>

enum { n = 1 << 22, sweeps = 100 };

static void sweep(const double *from, double *to) {
#pragma omp target teams distribute parallel for map(to : from[0 : n]) map(from : to[0 : n])
  for (int i = 0; i < n; ++i)
    to[i] = (from[(i + n - 1) % n] + 2 * from[i] + from[(i + 1) % n]) / 4;
}

static double total(const double *grid) {
  double sum = 0;
#pragma omp target teams distribute parallel for map(to : grid[0 : n]) reduction(+ : sum)
  for (int i = 0; i < n; ++i)
    sum += grid[i];
  return sum;
}

int main(void) {
  double *const now = calloc(2 * (size_t)n, sizeof(double));
  if (now == NULL)
    return 1;
  double *const next = now + n;
  double heat = 0;
  now[n / 2] = 1;
#ifdef MAP_ONCE
#pragma omp target data map(now[0 : n]) map(alloc : next[0 : n])
#endif
  for (int done = 0; done < sweeps; done += 2) {
    sweep(now, next);
    sweep(next, now);
    if (done % 10 == 8)
      heat = total(now);
  }
  printf("peak %.4f, total %.4f\n", now[n / 2], heat);
  free(now);
  return 0;
}
