// Data moves when a reference count leaves or reaches zero, and at no other time.
// RUN: %run 2>&1 | %check
#include "support.h"

static void nested(void) {
  int x = 1;
#pragma omp target data map(tofrom : x)
  {
    x = 50;
#pragma omp target data map(tofrom : x)
    {
#pragma omp target map(tofrom : x)
      x += 1;
    }
    // CHECK: inner region ended: host 50, device 2
    printf("inner region ended: host %d, device %d\n", x, device_value(&x));
  }
  // CHECK-NEXT: outer region ended: host 2, present 0
  printf("outer region ended: host %d, present %d\n", x, is_present(&x));
}

static void unstructured(void) {
  int x = 1;
  for (int i = 0; i < 3; ++i) {
#pragma omp target enter data map(to : x)
    x += 10;
  }
  for (int i = 0; i < 3; ++i) {
#pragma omp target exit data map(from : x)
    printf("exit %d: host %d, present %d\n", i, x, is_present(&x));
  }
  // CHECK-NEXT: exit 0: host 31, present 1
  // CHECK-NEXT: exit 1: host 31, present 1
  // CHECK-NEXT: exit 2: host 1, present 0
}

static void absent(void) {
  int x = 4;
#pragma omp target exit data map(from : x)
#pragma omp target exit data map(release : x)
#pragma omp target exit data map(delete : x)
#pragma omp target update to(x)
#pragma omp target update from(x)
  // CHECK-NEXT: never mapped: host 4, present 0
  printf("never mapped: host %d, present %d\n", x, is_present(&x));
}

static void on_the_host(void) {
  int x = 4;
#pragma omp target data map(x) if (0)
  // CHECK-NEXT: if(0): present 0
  printf("if(0): present %d\n", is_present(&x));
#pragma omp target data map(x) device(HOST)
  // CHECK-NEXT: device(HOST): present 0
  printf("device(HOST): present %d\n", is_present(&x));
}

int main(void) {
  nested();
  unstructured();
  absent();
  on_the_host();
}
