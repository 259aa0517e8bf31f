// OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT bound a region that has no clause of its own.
// RUN: env OMP_NUM_TEAMS=2 OMP_TEAMS_THREAD_LIMIT=64 %run 2 64 2>&1 | %check
// RUN: env OMP_NUM_TEAMS=1 OMP_TEAMS_THREAD_LIMIT=1 %run 1 1 2>&1 | %check
#include "support.h"

int main(int argc, char **argv) {
  int teams = 0, threads = 0, count = 0;
#pragma omp target teams distribute parallel for reduction(max : teams, threads) reduction(+ : count)
  for (int i = 0; i < 100000; ++i)
    teams = omp_get_num_teams(), threads = omp_get_num_threads(), ++count;
  // CHECK: 100000 iterations, teams bounded 1, threads bounded 1
  printf("%d iterations, teams bounded %d, threads bounded %d\n", count, teams <= atoi(argv[1]),
         threads <= atoi(argv[2]));

#pragma omp target teams num_teams(2) map(from : teams)
  if (omp_get_team_num() == 0)
    teams = omp_get_num_teams();
  // CHECK-NEXT: the clause wins: 2
  printf("the clause wins: %d\n", teams);
}
