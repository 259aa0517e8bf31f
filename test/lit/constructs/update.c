// An update moves the named bytes, in the named direction, and leaves reference counts alone.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  int a[8] = {0}, b[2] = {0};
#pragma omp target enter data map(to : a, b)

  for (int i = 0; i < 8; ++i)
    a[i] = i + 1;
#pragma omp target update to(a[1 : 2]) to(b)
#pragma omp target update to(a[5 : 1])
#pragma omp target update to(a[7 : 0])
#pragma omp target update from(a)
  // CHECK: sections up: 0 2 3 0 0 6 0 0
  print_ints("sections up", a, 8);

#pragma omp target
  for (int i = 0; i < 8; ++i)
    a[i] = 10 * (i + 1);
  b[0] = 5;
#pragma omp target update from(a[6 : 2]) to(b)
  // CHECK-NEXT: section down: 0 2 3 0 0 6 70 80
  // CHECK-NEXT: up in the same construct: 5
  print_ints("section down", a, 8);
  printf("up in the same construct: %d\n", device_value(b));

  int *inside = a + 2;
#pragma omp target update from(inside[1 : 1])
#pragma omp target update from(a) if (0)
  // CHECK-NEXT: through a pointer: 0 2 3 40 0 6 70 80
  print_ints("through a pointer", a, 8);

#pragma omp target exit data map(release : a, b)
  // CHECK-NEXT: present: 0 0
  printf("present: %d %d\n", is_present(a), is_present(b));
}
