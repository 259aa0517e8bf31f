// Every loop schedule runs each iteration once, in SPMD and generic kernels and with any team size.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// BUILD: %cc --no-cpu-image -O0 %s -o %t.O0
// BUILD: %cc --no-cpu-image -O3 -fno-offload-lto %s -o %t.plain
// BUILD: %cc --no-cpu-image -O0 -fno-offload-lto %s -o %t.plain-O0
// DEFINE: %{check-long} = %check --check-prefixes=CHECK,LONG
// RUN: %run long 2>&1 | %{check-long}
// Two billion iterations are too many to simulate for each build.
// RUN: %if !sim %{ %run.O0 long 2>&1 | %{check-long} %}
// RUN: %if !sim %{ %run.plain long 2>&1 | %{check-long} %}
// RUN: %if !sim %{ %run.plain-O0 long 2>&1 | %{check-long} %}
// RUN: %run.O0 2>&1 | %check
// RUN: %run.plain 2>&1 | %check
// RUN: %run.plain-O0 2>&1 | %check
#include "support.h"

enum { N = 5003 };
static int hits[N];

static void report(const char *name) {
  int wrong = 0;
  for (int i = 0; i < N; ++i)
    wrong += hits[i] != 1;
  memset(hits, 0, sizeof hits);
  if (wrong != 0)
    printf("%s: %d wrong\n", name, wrong);
}

#pragma omp begin declare target
// Weak, so that the optimiser cannot make its callers SPMD.
__attribute__((weak)) void stay_generic(void) {}
#pragma omp end declare target

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define LOOP(Counter)                                                                                        \
  for (Counter i = 0; i < N; ++i)                                                                            \
    __atomic_fetch_add(&hits[i], 1, __ATOMIC_RELAXED);
#define TRY(Counter, ...)                                                                                    \
  PRAGMA(omp target teams distribute parallel for map(hits) __VA_ARGS__)                                     \
  LOOP(Counter) report("combined " #__VA_ARGS__);                                                            \
  PRAGMA(omp target map(hits)) {                                                                             \
    stay_generic();                                                                                          \
    PRAGMA(omp parallel for num_threads(threads) __VA_ARGS__) LOOP(Counter)                                  \
  }                                                                                                          \
  report("generic " #__VA_ARGS__);

int main(int argc, char **argv) {
  (void)argv;
  const int sizes[] = {1, 7, 32, 70};
  for (int size = 0; size < COUNT(sizes); ++size) {
    const int threads = sizes[size];
    TRY(int, schedule(static))
    TRY(unsigned, schedule(static, 3))
    TRY(long, schedule(dynamic))
    TRY(unsigned long, schedule(dynamic, 17))
    TRY(int, schedule(guided, 2))
    TRY(int, schedule(runtime))
    TRY(int, schedule(auto))
#pragma omp target teams distribute parallel for map(hits) dist_schedule(static, 10) num_threads(threads)
    LOOP(int) report("dist_schedule");
#pragma omp target teams distribute map(hits) num_teams(threads)
    LOOP(long) report("distribute");
  }
  // CHECK-NOT: {{.*}}wrong

  int team_of[512];
#pragma omp target teams distribute parallel for dist_schedule(static, 128) num_teams(2) map(from : team_of)
  for (int i = 0; i < 512; ++i)
    team_of[i] = omp_get_team_num();
  // CHECK: chunks: 0 1 0 1
  printf("chunks: %d %d %d %d\n", team_of[127], team_of[128], team_of[256], team_of[511]);

  int order[100], next = 0, misplaced = 0;
#pragma omp target parallel for ordered schedule(dynamic, 3) map(order, next)
  for (int i = 0; i < 100; ++i) {
#pragma omp ordered
    order[next++] = i;
  }
  for (int i = 0; i < 100; ++i)
    misplaced += order[i] != i;
  // CHECK-NEXT: misplaced: 0
  printf("misplaced: %d\n", misplaced);

  int last = -1;
#pragma omp target teams distribute parallel for lastprivate(last) map(last)
  for (int i = 0; i < 1000003; ++i)
    last = 2 * i;
  // CHECK-NEXT: last: 2000004
  printf("last: %d\n", last);

  if (argc == 1)
    return 0;
  long near_limit = 0;
#pragma omp target teams distribute parallel for map(near_limit)
  for (int i = 0; i < INT32_MAX; ++i)
    if (i % (1 << 30) == 0 || i == INT32_MAX - 1)
      __atomic_fetch_add(&near_limit, 1, __ATOMIC_RELAXED);
  // LONG-NEXT: near the counter's limit: 3
  printf("near the counter's limit: %ld\n", near_limit);
}
