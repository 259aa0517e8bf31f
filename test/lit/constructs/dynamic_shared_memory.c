// Each team gets the dynamic shared memory that the clause, or else the environment, asks for.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// RUN: %run clause 2>&1 | %check
// RUN: env LIBOMPTARGET_SHARED_MEMORY_SIZE=16384 %run 2>&1 | %check
#include "support.h"

enum { TEAMS = 4, WORDS = 4096 };

#pragma omp begin declare target
static int sum_through_shared_memory(void) {
  int *shared = llvm_omp_target_dynamic_shared_alloc(), team = omp_get_team_num(), sum = 0;
#pragma omp parallel for
  for (int i = 0; i < WORDS; ++i)
    shared[i] = team + 1;
  for (int i = 0; i < WORDS; ++i)
    sum += shared[i];
  return sum;
}
#pragma omp end declare target

int main(int argc, char **argv) {
  int sums[TEAMS] = {0};
  if (argc > 1) {
#pragma omp target teams num_teams(TEAMS) ompx_dyn_cgroup_mem(WORDS * sizeof(int))
    sums[omp_get_team_num()] = sum_through_shared_memory();
  } else {
#pragma omp target teams num_teams(TEAMS)
    sums[omp_get_team_num()] = sum_through_shared_memory();
  }
  // CHECK: sums: 4096 8192 12288 16384
  print_ints("sums", sums, TEAMS);
  // CHECK-NEXT: null on the host: 1
  printf("null on the host: %d\n", llvm_omp_target_dynamic_shared_alloc() == NULL);
}
