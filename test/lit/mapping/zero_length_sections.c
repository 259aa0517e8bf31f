// A zero-length section maps nothing. It translates a pointer into mapped storage and keeps any other.
// RUN: %run 2>&1 | %check
#include "support.h"

static uintptr_t seen_in_region(int *p) {
  uintptr_t seen;
#pragma omp target map(from : seen)
  seen = (uintptr_t)p;
  return seen;
}

int main(void) {
  int a[4] = {1, 2, 3, 4}, *p = a + 1;
#pragma omp target data map(p[0 : 0])
  // CHECK: mapped by an empty section: 0
  printf("mapped by an empty section: %d\n", is_present(p));

  // CHECK-NEXT: unmapped pointer kept: 1
  // CHECK-NEXT: null kept: 1
  printf("unmapped pointer kept: %d\n", seen_in_region(p) == (uintptr_t)p);
  printf("null kept: %d\n", seen_in_region(NULL) == 0);

#pragma omp target data map(a)
  {
    uintptr_t device = (uintptr_t)omp_get_mapped_ptr(a, DEVICE);
    // CHECK-NEXT: translated to offset 4
    printf("translated to offset %ld\n", (long)(seen_in_region(p) - device));
#pragma omp target map(p[0 : 0])
    p[1] = 30;
    // CHECK-NEXT: meanwhile: 1 2 3 4
    print_ints("meanwhile", a, 4);
  }
  // CHECK-NEXT: after: 1 2 30 4
  print_ints("after", a, 4);

  // The pointer is captured before the array that it leads into.
#pragma omp target map(a)
  p[0] = 20, a[0] = 10;
  // CHECK-NEXT: mapped by the same construct: 10 20 30 4
  print_ints("mapped by the same construct", a, 4);

  int *none = NULL, count = 0, is_null;
#pragma omp target map(none[0 : count]) map(from : is_null)
  is_null = none == NULL;
  // CHECK-NEXT: empty null section: 1, present 0
  printf("empty null section: %d, present %d\n", is_null, is_present(a));
}
