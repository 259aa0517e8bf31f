// A kernel that faults ends the program with a message that names it, and no destructor can hold that up.
// REQUIRES: gpu
// RUN: %aborts 2>&1 | %check
// RUN: %aborts nowait 2>&1 | %check
#include "support.h"

static void never_runs(void) { printf("ferry: exit handlers ran\n"); }

int main(int argc, char **argv) {
  int *wild = (int *)8;
  atexit(never_runs);
  if (argc > 1) {
#pragma omp target is_device_ptr(wild) nowait
    *wild = 1;
#pragma omp taskwait
  } else {
#pragma omp target is_device_ptr(wild)
    *wild = 1;
  }
  // CHECK: ferry: error: {{.*main.*}}
}
