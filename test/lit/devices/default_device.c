// Constructs without a device clause follow the default device.
// REQUIRES: cpu || sim
// RUN: env FERRY_CPU_DEVICES=2 %run 2>&1 | %check --check-prefixes=FIRST,CHECK
// RUN: env FERRY_CPU_DEVICES=2 OMP_DEFAULT_DEVICE=1 %run 2>&1 | %check --check-prefixes=SECOND,CHECK
// RUN: env FERRY_CPU_DEVICES=2 OMP_DEFAULT_DEVICE=7 %aborts 2>&1 | %check --check-prefix=MISSING
#include "support.h"

static void report(void) {
  int x = 0;
#pragma omp target data map(x)
  printf("mapped on: %d %d\n", omp_target_is_present(&x, 0), omp_target_is_present(&x, 1));
}

int main(void) {
  // FIRST: mapped on: 1 0
  // SECOND: mapped on: 0 1
  // MISSING: ferry: error: {{.*}} (OMP_DEFAULT_DEVICE) 7 does not exist: there are 2 devices{{.*}}
  report();
  omp_set_default_device(1);
  // CHECK-NEXT: mapped on: 0 1
  report();
  omp_set_default_device(HOST);
  // CHECK-NEXT: mapped on: 0 0
  report();
}
