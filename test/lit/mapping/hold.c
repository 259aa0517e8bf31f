// Storage mapped with ompx_hold outlives any `exit data` inside its region.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
  {
    x = 50;
#pragma omp target exit data map(from : x)
#pragma omp target exit data map(delete : x)
    // CHECK: held: host 50, present 1
    printf("held: host %d, present %d\n", x, is_present(&x));
#pragma omp target map(ompx_hold, tofrom : x)
    x += 1;
    // CHECK-NEXT: held twice: host 50
    printf("held twice: host %d\n", x);
  }
  // CHECK-NEXT: let go: host 2, present 0
  printf("let go: host %d, present %d\n", x, is_present(&x));

#pragma omp target data map(ompx_hold, tofrom : x)
  {
    x = 60;
#pragma omp target enter data map(alloc : x)
  }
  // CHECK-NEXT: entered while held: host 60, present 1
  printf("entered while held: host %d, present %d\n", x, is_present(&x));
#pragma omp target exit data map(from : x)
  // CHECK-NEXT: left: host 2, present 0
  printf("left: host %d, present %d\n", x, is_present(&x));
}
