// The device's copy of a global is constructed there, in order, before the first region, and destroyed there.
// UNSUPPORTED: remote && cpu
// RUN: %run 2>&1 | %check
#include "support.h"

#pragma omp begin declare target
int constructed;

struct Numbered {
  int number = ++constructed, on_host = omp_is_initial_device();
  ~Numbered() {
    if (!on_host)
      printf("device copy %d destroyed\n", number);
  }
};

Numbered first, second;
#pragma omp end declare target

int main() {
  int seen[4];
#pragma omp target map(from : seen)
  {
    seen[0] = constructed, seen[1] = first.number, seen[2] = second.number, seen[3] = first.on_host;
    second.number = 20;
  }
  // CHECK: device: 2 1 2 0
  // CHECK-NEXT: host: 2 1
  print_ints("device", seen, 4);
  printf("host: %d %d\n", second.number, first.on_host);
}
// CHECK-NEXT: device copy 20 destroyed
// CHECK-NEXT: device copy 1 destroyed
