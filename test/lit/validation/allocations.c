// An allocation that cannot be served returns null, and the device carries on.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  // CHECK: ferry: error: omp_target_alloc: out of device memory: 1 PiB {{.*}}
  // CHECK-NEXT: a pebibyte: null 1
  printf("a pebibyte: null %d\n", omp_target_alloc((size_t)1 << 50, DEVICE) == NULL);
  // Rounding this size up would wrap it to zero.
  // CHECK-NEXT: ferry: error: omp_target_alloc: out of device memory: 16 EiB {{.*}}
  // CHECK-NEXT: the largest size: null 1
  printf("the largest size: null %d\n", omp_target_alloc(SIZE_MAX, DEVICE) == NULL);
  // CHECK-NEXT: ferry: error: omp_target_alloc: device 99 does not exist{{.*}}
  // CHECK-NEXT: no such device: null 1
  printf("no such device: null %d\n", omp_target_alloc(8, 99) == NULL);

  int x = 1;
#pragma omp target map(x)
  x += 1;
  // CHECK-NEXT: afterwards: 2
  printf("afterwards: %d\n", x);
}
