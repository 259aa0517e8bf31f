// FERRY_BIND=rank gives each rank a default device, on every thread, and messages carry the rank.
// REQUIRES: cpu || sim
// DEFINE: %{bound} = env FERRY_CPU_DEVICES=3 FERRY_BIND=rank
// RUN: %{bound} OMPI_COMM_WORLD_LOCAL_RANK=5 SLURM_LOCALID=0 %run 2>&1 | %check -DN=2
// RUN: %{bound} MPI_LOCALRANKID=1 %run 2>&1 | %check -DN=1
// RUN: %{bound} SLURM_LOCALID=4 %run 2>&1 | %check -DN=1
// RUN: %{bound} SLURM_LOCALID=4 OMP_DEFAULT_DEVICE=2 %run 2>&1 | %check -DN=2
// RUN: %{bound} PALS_LOCAL_RANKID=2 SLURM_LOCALID=0 %run 2>&1 | %check -DN=2
// RUN: %{bound} FLUX_TASK_LOCAL_ID=1 SLURM_LOCALID=0 %run 2>&1 | %check -DN=1
// RUN: %{bound} MV2_COMM_WORLD_LOCAL_RANK=2 SLURM_LOCALID=0 %run 2>&1 | %check -DN=2
// RUN: %{bound} %run 2>&1 | %check -DN=0 --check-prefixes=NO-RANK,CHECK
// RUN: env FERRY_CPU_DEVICES=3 SLURM_LOCALID=1 %run 2>&1 | %check -DN=0
// RUN: env SLURM_PROCID=6 SLURM_NTASKS=8 %run error 2>&1 | %check --check-prefix=MESSAGE
#include "support.h"

#include <pthread.h>

static void *find_device(void *result) {
  int device = -1;
#pragma omp target map(from : device) nowait
  device = omp_get_device_num();
#pragma omp taskwait
  *(int *)result = device;
  return NULL;
}

int main(int argc, char **argv) {
  // NO-RANK: ferry: warning: FERRY_BIND is rank, but no launcher has given this process a rank{{.*}}
  int seen[3] = {omp_get_default_device()};
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1)
    find_device(&seen[1]);
  pthread_t thread;
  pthread_create(&thread, NULL, find_device, &seen[2]);
  pthread_join(thread, NULL);
  // CHECK: devices: [[N]] [[N]] [[N]]
  print_ints("devices", seen, 3);
  // MESSAGE: [rank 6] ferry: error: omp_target_free: {{.*}}
  if (argc > 1)
    omp_target_free(seen, DEVICE);
}
