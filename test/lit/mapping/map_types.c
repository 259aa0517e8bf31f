// Each map type moves data in its own directions only.
// RUN: %run 2>&1 | %check
#include "support.h"

static void on_target(void) {
  int to = 1, from = 2, tofrom = 3, alloc = 4;
#pragma omp target map(to : to) map(from : from) map(tofrom : tofrom) map(alloc : alloc)
  {
    from = to + 10;
    tofrom += 10;
    to = alloc = 99;
  }
  // CHECK: to 1, from 11, tofrom 13, alloc 4
  printf("to %d, from %d, tofrom %d, alloc %d\n", to, from, tofrom, alloc);
}

static void release_and_delete(void) {
  int x = 1;
  for (int i = 0; i < 3; ++i) {
#pragma omp target enter data map(to : x)
  }
  x = 2;
#pragma omp target exit data map(release : x)
  // CHECK-NEXT: released: host 2, present 1
  printf("released: host %d, present %d\n", x, is_present(&x));
#pragma omp target exit data map(delete : x)
  // CHECK-NEXT: deleted: host 2, present 0
  printf("deleted: host %d, present %d\n", x, is_present(&x));
}

static void deleted_inside_a_region(void) {
  int x = 1;
#pragma omp target data map(tofrom : x)
  {
    x = 2;
#pragma omp target exit data map(delete : x)
  }
  // CHECK-NEXT: deleted inside: host 2, present 0
  printf("deleted inside: host %d, present %d\n", x, is_present(&x));
}

static void always(void) {
  int x = 1;
#pragma omp target data map(to : x)
  {
    x = 20;
#pragma omp target map(always, to : x)
    x += 1;
    // CHECK-NEXT: always to: host 20, device 21
    printf("always to: host %d, device %d\n", x, device_value(&x));
#pragma omp target map(always, from : x)
    x += 1;
    // CHECK-NEXT: always from: host 22, device 22
    printf("always from: host %d, device %d\n", x, device_value(&x));
    x = 30;
#pragma omp target map(always, tofrom : x)
    x += 1;
    // CHECK-NEXT: always tofrom: host 31, device 31
    printf("always tofrom: host %d, device %d\n", x, device_value(&x));
  }
}

static void close_and_present(void) {
  int x = 1;
#pragma omp target data map(close, tofrom : x)
  {
    x = 50;
#pragma omp target map(present, tofrom : x)
    x += 1;
#pragma omp target update from(present : x)
    // CHECK-NEXT: close, then present: 2
    printf("close, then present: %d\n", x);
  }
}

int main(void) {
  on_target();
  release_and_delete();
  deleted_inside_a_region();
  always();
  close_and_present();
}
