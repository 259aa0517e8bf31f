// The trace has host threads and streams on one clock, and is whole after an abort.
// RUN: env FERRY_TRACE=%t.%DEVICE.json %run 2>&1 | %check
// RUN: %python %S/read_trace.py %t.%DEVICE.json | %check --check-prefixes=TRACE
// RUN: env LIBOMPTARGET_PROFILE=%t.%DEVICE.json %aborts abort 2>&1 | %check
// RUN: %python %S/read_trace.py %t.%DEVICE.json | %check --check-prefixes=TRACE
// RUN: env FERRY_TRACE=/dev/full %run 2>&1 | %check --check-prefixes=FULL,CHECK
#include "support.h"

int main(int argc, char **argv) {
  static int a[1000];
  int *device = omp_target_alloc(sizeof a, DEVICE);
  upload(device, a, sizeof a);
#pragma omp target map(a) nowait
  a[1] = 1;
#pragma omp taskwait
#pragma omp parallel num_threads(3)
#pragma omp target map(always, to : a['"' - 34 : 10])
  ;
  // FULL: ferry: warning: cannot write the trace to '/dev/full': No space left on device
  // CHECK: 1
  printf("%d\n", a[1]);
  if (argc > 1)
    abort();
}

// TRACE: 1 download download a
// TRACE-NEXT: 1 host omp_target_memcpy
// TRACE-NEXT: 4 host target
// TRACE-NEXT: 1 kernel main:13
// TRACE-NEXT: 3 kernel main:17
// TRACE-NEXT: 1 upload upload
// TRACE-NEXT: 1 upload upload a
// TRACE-NEXT: 3 upload upload a['"' - 34:10]
