// A kernel that faults ends the program with a message that names it, and no destructor can hold that up.
// UNSUPPORTED: remote && cpu, sanitizer
// RUN: %exits %if gpu %{134%} %else %{139%} %run 2>&1 | %check
// RUN: %exits %if gpu %{134%} %else %{139%} %run nowait 2>&1 | %check --check-prefix=NOWAIT
#include "support.h"

static void never_runs(void) { printf("ferry: exit handlers ran\n"); }

int main(int argc, char **argv) {
  int *wild = (int *)8, result = 0;
  atexit(never_runs);
  if (argc > 1) {
    // NOWAIT: ferry: error: {{.*}}kernel_fault.c:[[@LINE+1]]: target region: the kernel at line [[@LINE+1]] of main failed: {{.*}}
#pragma omp target is_device_ptr(wild) nowait
    *wild = 1;
#pragma omp taskwait
  } else {
    // CHECK: ferry: error: {{.*}}kernel_fault.c:[[@LINE+2]]: target region: the kernel at line [[@LINE+2]] of main failed: {{.*}}
    // CHECK-NEXT: note: 'wild' (0x8) matched no mapping, so the kernel got a host address
#pragma omp target map(result)
    result = *wild;
  }
}
