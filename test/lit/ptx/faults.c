// What stops a kernel, or keeps it from starting. The simulator also says which thread it was, and where.
// A remote one does not know the host's memory.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image -fopenmp-extensions %s -o %t
// RUN: %aborts host 2>&1 | %check --check-prefix=%DEVICE-HOST -DPLACE="%if remote %{outside the device's%} %else %{of the host's%}"
// RUN: %aborts far 2>&1 | %check --check-prefix=%DEVICE-FAR
// RUN: %aborts misaligned 2>&1 | %check --check-prefix=%DEVICE-MISALIGNED
// RUN: %aborts shared 2>&1 | %check --check-prefix=%DEVICE-SHARED
// RUN: %aborts trap 2>&1 | %check --check-prefix=%DEVICE-TRAP
// RUN: %aborts call 2>&1 | %check --check-prefix=%DEVICE-CALL
// RUN: %run launch 1024 0 && %aborts launch 1025 0 2>&1 | %check --check-prefix=LAUNCH
// RUN: %run launch 32 232000 && %aborts launch 32 233000 2>&1 | %check --check-prefix=LAUNCH
#include "ptx.h"

#include <ompx.h>

static int on_host(void) { return 1; }

#define THIRD_OF_SECOND_TEAM (ompx_block_id(0) == 1 && ompx_thread_id(0) == 3)

int main(int argc, char **argv) {
  const char *kind = argv[1];
  int *memory = omp_target_alloc(64, DEVICE), result = 0;
  uintptr_t address = strcmp(kind, "host") == 0         ? (uintptr_t)malloc(4)
                      : strcmp(kind, "far") == 0        ? (uintptr_t)memory + (1UL << 35)
                      : strcmp(kind, "misaligned") == 0 ? (uintptr_t)memory + 2
                                                        : 0;
  if (address != 0) {
#pragma omp target teams ompx_bare num_teams(2) thread_limit(8)
    if (THIRD_OF_SECOND_TEAM)
      *(int *)address = 1;
    // GPU-HOST: ferry: error: {{.*}} failed: {{.*}}CUDA_ERROR_ILLEGAL_ADDRESS)
    // GPU-FAR: ferry: error: {{.*}} failed: {{.*}}CUDA_ERROR_ILLEGAL_ADDRESS)
    // GPU-MISALIGNED: ferry: error: {{.*}} failed: {{.*}}CUDA_ERROR_MISALIGNED_ADDRESS)
    // SIM-HOST: ferry: error: {{.*}}faults.c:[[@LINE-4]]: thread 3 of team 1 wrote 4 bytes [[PLACE]] memory ({{.*}})
    // SIM-FAR: ferry: error: {{.*}}faults.c:[[@LINE-5]]: thread 3 of team 1 wrote 4 bytes of device memory that is not allocated ({{.*}})
    // SIM-MISALIGNED: ferry: error: {{.*}}faults.c:[[@LINE-6]]: thread 3 of team 1 wrote 4 bytes at a misaligned address ({{.*}})
  } else if (strcmp(kind, "shared") == 0) {
#pragma omp target
    EXPECT(0, 32, "ld.volatile.shared.b32 d32, [a32]", 400000, 0, 0);
    // GPU-SHARED: ferry: error: {{.*}} failed: {{.*}}
    // SIM-SHARED: ferry: error: {{.*}} read 4 bytes outside its team's shared memory ({{.*}})
  } else if (strcmp(kind, "trap") == 0) {
#pragma omp target teams ompx_bare num_teams(2) thread_limit(8)
    if (THIRD_OF_SECOND_TEAM)
      PTX("trap;");
    // GPU-TRAP: ferry: error: {{.*}} failed: {{.*}}
    // SIM-TRAP: ferry: error: {{.*}}faults.c:[[@LINE-2]]: thread 3 of team 1 reached a trap
  } else if (strcmp(kind, "call") == 0) {
    address = (uintptr_t)on_host;
#pragma omp target map(result)
    result = ((int (*)(void))address)();
    // GPU-CALL: ferry: error: {{.*}} failed: {{.*}}
    // SIM-CALL: ferry: error: {{.*}}faults.c:[[@LINE-2]]: thread {{.*}} called 0x{{.*}}, which is no function of the GPU image
  } else if (argc == 4) {
    const int threads = atoi(argv[2]), bytes = atoi(argv[3]);
#pragma omp target teams ompx_bare num_teams(1) thread_limit(threads) ompx_dyn_cgroup_mem(bytes) map(result)
    result = 0;
    // LAUNCH: ferry: error: {{.*}}: launching 1x1x1 teams of {{.*}} failed: {{.*}}
  }
  return result;
}
