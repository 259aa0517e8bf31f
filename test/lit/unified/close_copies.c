// Under unified shared memory a region works on host storage, unless a map asks for a close copy.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
#include "support.h"

#pragma omp requires unified_shared_memory

int global = 1;
#pragma omp declare target to(global)

int main(void) {
  int *unmapped = calloc(1, sizeof(int)), mapped = 1, on_host = -1;
  global = 40;
#pragma omp target map(to : mapped) map(from : on_host)
  *unmapped = 7, mapped = 8, global += 2, on_host = omp_is_initial_device();
  // CHECK: on the host 0, unmapped 7, mapped 8, global 42
  printf("on the host %d, unmapped %d, mapped %d, global %d\n", on_host, *unmapped, mapped, global);

  int copied = 1;
#pragma omp target data map(close, tofrom : copied)
  {
#pragma omp target map(tofrom : copied)
    copied += 1;
    // CHECK-NEXT: close, meanwhile: 1
    printf("close, meanwhile: %d\n", copied);
  }
  // CHECK-NEXT: close: 2
  printf("close: %d\n", copied);

  struct {
    int *values;
  } list = {unmapped};
#pragma omp target map(list, list.values[0 : 1])
  list.values[0] += 1;
#pragma omp target update from(list.values[0 : 1])
  // CHECK-NEXT: member: 8, host pointer 1
  printf("member: %d, host pointer %d\n", *unmapped, list.values == unmapped);
  free(unmapped);
}
