// Parallel regions: team sizes, nesting, barriers, and variables that the main thread shares.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// BUILD: %cc --no-cpu-image -O0 %s -o %t.O0
// BUILD: %cc --no-cpu-image -O3 -fno-offload-lto %s -o %t.plain
// BUILD: %cc --no-cpu-image -O0 -fno-offload-lto %s -o %t.plain-O0
// RUN: %run 2>&1 | %check
// RUN: %run.O0 2>&1 | %check
// RUN: %run.plain 2>&1 | %check
// RUN: %run.plain-O0 2>&1 | %check
#include "support.h"

#pragma omp begin declare target
__attribute__((weak)) void fill_from_workers(int *slots, int base) {
#pragma omp parallel num_threads(40)
  slots[omp_get_thread_num()] = base + omp_get_thread_num();
}

// Each level has a variable that escapes, so it must leave the thread's own stack. The volatile pointer and
// the factor keep clang from miscompiling the recursion.
int *volatile latest;
__attribute__((weak)) int descend(int depth, const int *above) {
  int here[9];
  latest = here;
  here[8] = *above + 1;
  return depth == 0 ? here[8] : 2 * descend(depth - 1, &here[8]);
}

static void rotate(int *ring, int rounds) {
  const int me = omp_get_thread_num(), size = omp_get_num_threads();
  ring[me] = me;
  for (int round = 0; round < rounds; ++round) {
#pragma omp barrier
    const int taken = ring[(me + 1) % size];
#pragma omp barrier
    ring[me] = taken;
  }
}
#pragma omp end declare target

int main(void) {
  int sum = 0;
#pragma omp target teams num_teams(5) map(sum)
  {
    int slots[40];
    fill_from_workers(slots, omp_get_team_num());
    for (int i = 0; i < 40; ++i)
      __atomic_fetch_add(&sum, slots[i], __ATOMIC_RELAXED);
  }
  // CHECK: shared by the main thread: 4300
  printf("shared by the main thread: %d\n", sum);

  int depths = 0;
#pragma omp target parallel num_threads(64) reduction(+ : depths)
  {
    const int zero = 0;
    depths += descend(3, &zero);
  }
  // CHECK-NEXT: recursion: 2048
  printf("recursion: %d\n", depths);

  int ring[128];
  for (int threads = 5; threads < 128; threads += 45) {
#pragma omp target parallel num_threads(threads) map(from : ring)
    rotate(ring, 3);
    printf("%d %d", ring[0], ring[threads - 1]);
#pragma omp target map(from : ring)
    {
      fill_from_workers(ring, 0);
#pragma omp parallel num_threads(threads)
      rotate(ring, 3);
    }
    printf(" %d %d\n", ring[0], ring[threads - 1]);
  }
  // CHECK-COUNT-3: 3 2 3 2

  int seen[9];
#pragma omp target map(from : seen)
  {
    seen[0] = omp_get_level() + omp_in_parallel();
    omp_set_num_threads(6);
#pragma omp parallel
    if (omp_get_thread_num() == 4) {
      seen[1] = omp_get_num_threads();
#pragma omp parallel num_threads(3)
      {
        seen[2] = omp_get_level();
        seen[3] = omp_get_active_level();
        seen[4] = omp_get_num_threads();
        seen[5] = omp_get_ancestor_thread_num(1);
        seen[6] = omp_get_team_size(1);
      }
      seen[7] = omp_get_thread_num();
    }
#pragma omp parallel if (seen[0] != 0)
    seen[8] = omp_get_num_threads();
  }
  // CHECK-NEXT: nesting: 0 6 2 1 1 4 6 4 1
  print_ints("nesting", seen, COUNT(seen));
}
