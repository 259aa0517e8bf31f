// A seed shuffles the order of threads and teams, the same way each time, and so brings out a race.
// REQUIRES: sim
// BUILD: %cc --no-cpu-image -fopenmp-extensions %s -o %t
// On one core, no other timing has a say.
// DEFINE: %{run} = %python %S/on_one_core.py %run
// RUN: %{run} | %check --check-prefix=PLAIN
// RUN: env FERRY_CPU_JITTER=1 %{run} > %t.first && %check --check-prefix=SHUFFLED < %t.first
// RUN: env FERRY_CPU_JITTER=1 %{run} | cmp - %t.first
// RUN: env FERRY_CPU_JITTER=2 %{run} | %exits 1 cmp -s - %t.first
#include "support.h"

#include <ompx.h>

enum { N = 64 };

static void print_order(const char *label, const int *order) {
  int sorted = 1;
  uint64_t present = 0;
  for (int i = 0; i < N; ++i)
    sorted &= order[i] == i, present |= 1UL << order[i];
  printf("%s: %s, %s, from %d %d %d\n", label, present == UINT64_MAX ? "all" : "some",
         sorted ? "in order" : "shuffled", order[0], order[1], order[2]);
}

int main(void) {
  int threads[N], teams[N], next_thread = 0, next_team = 0, racy = 0;
#pragma omp target teams ompx_bare num_teams(1) thread_limit(N) map(threads, next_thread, racy)
  threads[__atomic_fetch_add(&next_thread, 1, __ATOMIC_RELAXED)] = ompx_thread_id(0), ++racy;
#pragma omp target teams ompx_bare num_teams(N) thread_limit(1) map(teams, next_team)
  teams[__atomic_fetch_add(&next_team, 1, __ATOMIC_RELAXED)] = ompx_block_id(0);
  // PLAIN: threads: all, in order, from 0 1 2
  // PLAIN-NEXT: teams: all, in order, from 0 1 2
  // PLAIN-NEXT: the race has lost nothing
  // SHUFFLED: threads: all, shuffled, from {{.*}}
  // SHUFFLED-NEXT: teams: all, shuffled, from {{.*}}
  // SHUFFLED-NEXT: the race has lost updates
  print_order("threads", threads);
  print_order("teams", teams);
  printf("the race has lost %s\n", racy == N ? "nothing" : "updates");
}
