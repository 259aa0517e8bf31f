// Reductions for every shape of grid and kernel, with the same bits in each run.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// BUILD: %cc --no-cpu-image -O0 %s -o %t.O0
// BUILD: %cc --no-cpu-image -O3 -fno-offload-lto %s -o %t.plain
// BUILD: %cc --no-cpu-image -O0 -fno-offload-lto %s -o %t.plain-O0
// The arguments are the most teams, and how often a sum of floats is repeated.
// RUN: %run %if sim %{700 3%} %else %{5000 30%} 2>&1 | %check
// RUN: %run.O0 %if sim %{700 3%} %else %{5000 30%} 2>&1 | %check
// RUN: %run.plain %if sim %{700 3%} %else %{5000 30%} 2>&1 | %check
// RUN: %run.plain-O0 %if sim %{700 3%} %else %{5000 30%} 2>&1 | %check
#include "support.h"

#pragma omp begin declare target
__attribute__((weak)) long opaque(long value) { return value; }
#pragma omp end declare target

typedef struct {
  char tag;
  double values[5];
} Wide;
static void merge(Wide *a, const Wide *b) {
  for (int i = 0; i < 5; ++i)
    a->values[i] += b->values[i];
  a->tag |= b->tag;
}
#pragma omp declare reduction(merge:Wide : merge(&omp_out, &omp_in)) initializer(omp_priv = {0})

static void expect(const char *kind, int teams, int threads, long sum, long n) {
  if (sum != n * (n - 1) / 2)
    printf("%s, %d x %d, %ld iterations: wrong\n", kind, teams, threads, n);
}

int main(int argc, char **argv) {
  (void)argc;
  const int team_counts[] = {1, 2, 33, 700, 5000}, team_sizes[] = {1, 2, 31, 33, 96, 127};
  for (int t = 0; t < COUNT(team_counts) && team_counts[t] <= atoi(argv[1]); ++t)
    for (int s = 0; s < COUNT(team_sizes); ++s) {
      const int teams = team_counts[t], threads = team_sizes[s];
      const long n = (long)random_below(20000);
      long spmd = 0, narrow = 0, guarded = 0, generic = 0;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads) reduction(+ : spmd)
      for (long i = 0; i < n; ++i)
        spmd += i;
#pragma omp target teams distribute parallel for num_teams(teams) num_threads(threads) reduction(+ : narrow)
      for (int i = 0; i < n; ++i)
        narrow += i;
#pragma omp target teams distribute num_teams(teams) thread_limit(threads) reduction(+ : guarded)
      for (long row = 0; row < n; row += 50) {
#pragma omp parallel for reduction(+ : guarded)
        for (long i = row; i < row + 50; ++i)
          guarded += i < n ? i : 0;
      }
#pragma omp target teams distribute num_teams(teams) thread_limit(threads) reduction(+ : generic)
      for (long row = 0; row < n; row += 50) {
        const long first = opaque(row);
#pragma omp parallel for reduction(+ : generic)
        for (long i = first; i < first + 50; ++i)
          generic += i < n ? i : 0;
      }
      expect("spmd", teams, threads, spmd, n);
      expect("narrow", teams, threads, narrow, n);
      expect("guarded", teams, threads, guarded, n);
      expect("generic", teams, threads, generic, n);
    }
  // CHECK-NOT: {{.*}}wrong

  Wide wide = {0};
  int bins[10] = {0};
#pragma omp target teams distribute parallel for reduction(merge : wide) reduction(+ : bins[2 : 6])
  for (int i = 0; i < 60000; ++i) {
    wide.values[i % 5] += 1;
    wide.tag |= (char)(1 << i % 3);
    ++bins[2 + i % 6];
  }
  // CHECK: wide: 7 12000 12000
  printf("wide: %d %g %g\n", wide.tag, wide.values[0], wide.values[4]);
  // CHECK-NEXT: section: 0 0 10000 10000 10000 10000 10000 10000 0 0
  print_ints("section", bins, COUNT(bins));

  float first = 0;
  int differing = 0;
  for (int run = 0; run < atoi(argv[2]); ++run) {
    float sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 1; i < 3000000; ++i)
      sum += (i % 2 != 0 ? 1000.0F : -999.0F) / (float)i;
    if (run == 0)
      first = sum;
    differing += sum != first;
  }
  // CHECK-NEXT: runs that differ: 0
  printf("runs that differ: %d\n", differing);
}
