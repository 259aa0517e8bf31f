// A link variable has device storage only while it is mapped, and device functions find it there.
// RUN: %run 2>&1 | %check
#include "support.h"

int linked[3] = {1, 2, 3};
#pragma omp declare target link(linked)

#pragma omp begin declare target
static void add(int amount) {
  for (int i = 0; i < 3; ++i)
    linked[i] += amount;
}
#pragma omp end declare target

int main(void) {
  // CHECK: at first: present 0
  printf("at first: present %d\n", is_present(linked));
#pragma omp target map(linked)
  add(10);
  // CHECK-NEXT: one region: 11 12 13
  print_ints("one region", linked, 3);

  // Takes the block that the variable had, so that a stale reference shows.
  int other[3] = {0};
#pragma omp target data map(other)
#pragma omp target data map(linked)
  {
#pragma omp target
    add(100);
    // CHECK-NEXT: meanwhile: 11 12 13
    print_ints("meanwhile", linked, 3);
  }
  // CHECK-NEXT: mapped again: 111 112 113
  // CHECK-NEXT: other: 0 0 0
  // CHECK-NEXT: at last: present 0
  print_ints("mapped again", linked, 3);
  print_ints("other", other, 3);
  printf("at last: present %d\n", is_present(linked));
}
