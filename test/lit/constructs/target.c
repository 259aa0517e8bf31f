// A region runs on the device, in memory of its own, and has finished when the construct returns.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  int on_host = -1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  // CHECK: on the host: 0
  printf("on the host: %d\n", on_host);

  int scalar = 1, array[3] = {1, 2, 3};
#pragma omp target
  {
    scalar = 10;
    array[1] += scalar;
  }
  // CHECK-NEXT: implicit scalar: 1
  // CHECK-NEXT: implicit array: 1 12 3
  printf("implicit scalar: %d\n", scalar);
  print_ints("implicit array", array, 3);

#pragma omp target defaultmap(tofrom : scalar)
  scalar = 7;
  // CHECK-NEXT: defaultmap: 7
  printf("defaultmap: %d\n", scalar);

#pragma omp target data map(scalar)
#pragma omp target defaultmap(present : scalar)
  scalar += 2;
  // CHECK-NEXT: present by default: 9
  printf("present by default: %d\n", scalar);

  for (volatile int offload = 0; offload < 2; ++offload) {
#pragma omp target if (offload) map(from : on_host)
    on_host = omp_is_initial_device();
    printf("if(%d) on the host: %d\n", offload, on_host);
  }
  // CHECK-NEXT: if(0) on the host: 1
  // CHECK-NEXT: if(1) on the host: 0

#pragma omp target device(HOST) map(from : on_host)
  on_host = omp_is_initial_device();
  // CHECK-NEXT: device(HOST) on the host: 1
  printf("device(HOST) on the host: %d\n", on_host);

#pragma omp target
  {
  }
  // CHECK-NEXT: left mapped: 0
  printf("left mapped: %d\n", is_present(array));
}
