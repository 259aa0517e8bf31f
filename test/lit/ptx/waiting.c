// Threads and teams that spin on one another all get on, whichever has to go first.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image -fopenmp-extensions %s -o %t
// RUN: %run 2>&1 | %check
// RUN: env FERRY_CPU_JITTER=3 %run 2>&1 | %check
#include "support.h"

#include <ompx.h>

int main(void) {
  int turn = 69;
#pragma omp target teams ompx_bare num_teams(1) thread_limit(70) map(turn)
  for (int over = 0; !over;)
    if ((over = *(volatile int *)&turn == ompx_thread_id(0)))
      *(volatile int *)&turn = ompx_thread_id(0) - 1;
  // CHECK: threads from the last to the first: -1
  printf("threads from the last to the first: %d\n", turn);

  int arrived = 0, seen = 0;
#pragma omp target teams ompx_bare num_teams(200) thread_limit(32) map(arrived, seen)
  {
    if (ompx_thread_id(0) == 0) {
      __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
      while (__atomic_fetch_add(&arrived, 0, __ATOMIC_RELAXED) < 200)
        continue;
    }
    ompx_sync_block_acq_rel();
    __atomic_fetch_add(&seen, *(volatile int *)&arrived == 200, __ATOMIC_RELAXED);
  }
  // CHECK-NEXT: a barrier of all teams: 6400
  printf("a barrier of all teams: %d\n", seen);

  int flag = 0;
  unsigned looks = 0;
#pragma omp target teams ompx_bare num_teams(5) thread_limit(1) map(flag, looks)
  if (ompx_block_id(0) == 4)
    *(volatile int *)&flag = 1;
  else
    while (*(volatile int *)&flag == 0)
      __atomic_fetch_add(&looks, 1, __ATOMIC_RELAXED);
  // CHECK-NEXT: waiters that keep changing memory: 1
  printf("waiters that keep changing memory: %d\n", flag);
}
