// A free of anything but the start of a live allocation is reported and does no harm.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  int *twice = omp_target_alloc(64, DEVICE);
  omp_target_free(twice, DEVICE);
  // CHECK: ferry: error: omp_target_free: {{0x[0-9a-f]+}} has already been freed
  omp_target_free(twice, DEVICE);
  int *first = omp_target_alloc(64, DEVICE), *second = omp_target_alloc(64, DEVICE);
  // CHECK-NEXT: handed out twice: 0
  printf("handed out twice: %d\n", first == second);

  int *host = malloc(sizeof(int));
  *host = 5;
  // CHECK-NEXT: ferry: error: omp_target_free: {{0x[0-9a-f]+}} was not allocated on this device{{.*}}
  omp_target_free(host, DEVICE);
  // CHECK-NEXT: ferry: error: omp_target_free: {{0x[0-9a-f]+}} {{.*}} 4 bytes into the 64-byte allocation at {{0x[0-9a-f]+}}
  omp_target_free(first + 1, DEVICE);
  // CHECK-NEXT: still allocated: done
  printf("still allocated: %s\n", outcome(omp_target_memcpy(first, host, sizeof(int), 60, 0, DEVICE, HOST)));

#pragma omp target data map(host[0 : 1])
  {
    // CHECK-NEXT: ferry: error: omp_target_free: {{0x[0-9a-f]+}} belongs to a mapped variable{{.*}}
    omp_target_free(omp_get_mapped_ptr(host, DEVICE), DEVICE);
#pragma omp target
    *host += 1;
  }
  // CHECK-NEXT: still mapped: 6
  printf("still mapped: %d\n", *host);
  free(host);
}
