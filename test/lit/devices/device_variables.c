// OpenMP's ways to name a device, and to configure one.
// REQUIRES: sim
// UNSUPPORTED: remote
// RUN: env FERRY_CPU_DEVICES=3 OMP_NUM_TEAMS=9 OMP_NUM_TEAMS_DEV=3 OMP_NUM_TEAMS_DEV_1=2 OMP_NUM_THREADS_ALL=8,2 \
// RUN:   OMP_THREAD_LIMIT_DEV_2=5 OMP_SCHEDULE_DEV=guided %run 2>&1 | %check
// RUN: env FERRY_CPU_DEVICES=3 OMP_AVAILABLE_DEVICES='2, Kind(gpu)[0:1]' %run | grep -c teams | grep -x 2
// RUN: env OMP_AVAILABLE_DEVICES='kind(gpu' %aborts 2>&1 | grep "OMP_AVAILABLE_DEVICES cannot be read: it lacks a ')'"
#include "expect.h"

// CHECK: ferry: warning: OMP_SCHEDULE_DEV has no effect on a GPU
// CHECK: 3 teams of 8
// CHECK: 2 teams of 8
// CHECK: 3 teams of 5
int main(void) {
  for (int device = 0; device < omp_get_num_devices(); ++device) {
    int teams = 0;
    int threads = 0;
#pragma omp target teams device(device) map(teams, threads)
#pragma omp parallel
    if (omp_get_team_num() == 0 && omp_get_thread_num() == 0) {
      teams = omp_get_num_teams();
      threads = omp_get_num_threads();
    }
    printf("%d teams of %d\n", teams, threads);
  }

  const int initial = opaque(-1);
  int on_host = 0;
#pragma omp target device(initial) map(from : on_host)
  on_host = omp_is_initial_device();
  EXPECT(on_host, 1);
#pragma omp target enter data device(initial) map(to : on_host)
  EXPECT(is_present(&on_host), 0);
  return failures != 0;
}
