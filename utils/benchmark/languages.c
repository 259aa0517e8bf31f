// Three kernels that languages.f90 also has. Each line of the output is a kernel's name and its microseconds.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { tile_size = 32, rounds = 50 };

static void stencil(int n, const double *from, double *to) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int y = 1; y < n - 1; ++y)
    for (int x = 1; x < n - 1; ++x) {
      const long at = (long)y * n + x;
      to[at] = (from[at - 1] + from[at + 1] + from[at - n] + from[at + n]) / 4;
    }
}

static void transpose(int n, const double *from, double *to) {
#pragma omp target teams distribute collapse(2) thread_limit(256)
  for (int y = 0; y < n; y += tile_size)
    for (int x = 0; x < n; x += tile_size) {
      double tile[tile_size][tile_size + 1];
#pragma omp parallel
      {
#pragma omp for collapse(2)
        for (int j = 0; j < tile_size; ++j)
          for (int i = 0; i < tile_size; ++i)
            tile[j][i] = from[(long)(y + j) * n + x + i];
#pragma omp for collapse(2)
        for (int i = 0; i < tile_size; ++i)
          for (int j = 0; j < tile_size; ++j)
            to[(long)(x + i) * n + y + j] = tile[j][i];
      }
    }
}

static void row_sums(int n, const double *from, double *to) {
#pragma omp target teams distribute
  for (int y = 0; y < n; ++y) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int x = 0; x < n; ++x)
      sum += from[(long)y * n + x];
    to[y] = sum;
  }
}

/// `wanted` is the result at `place`.
static void measure(const char *name, void (*kernel)(int, const double *, double *), int n,
                    const double *from, double *to, long place, double wanted) {
  kernel(n, from, to);
  const double start = omp_get_wtime();
  for (int round = 0; round < rounds; ++round)
    kernel(n, from, to);
  const double seconds = omp_get_wtime() - start;
#pragma omp target update from(to[place : 1])
  if (to[place] == wanted)
    printf("%s %.1f\n", name, 1e6 * seconds / rounds);
  else
    printf("%s WRONG\n", name);
}

int main(int argc, char **argv) {
  const int n = tile_size * (argc > 1 ? (int)strtol(argv[1], NULL, 10) : 256);
  const long size = (long)n * n;
  double *from = malloc(size * sizeof *from);
  double *to = malloc(size * sizeof *to);
  for (long at = 0; at < size; ++at)
    from[at] = (double)(at % n);
#pragma omp target data map(to : from[0 : size]) map(alloc : to[0 : size])
  {
    measure("stencil", stencil, n, from, to, n + 5, 5);
    measure("transpose", transpose, n, from, to, n + 5, 1);
    measure("row_sums", row_sums, n, from, to, 5, (double)n * (n - 1) / 2);
  }
  free(from);
  free(to);
}
