// Items of one construct that name the same storage change its reference count once, and all move.
// RUN: %run 2>&1 | %check
#include "support.h"

static void aliases_on_a_region(void) {
  int a[2] = {1, 2}, *in = a, *out = a;
#pragma omp target map(to : in[0 : 2]) map(from : out[0 : 2])
  out[0] = in[0] + in[1];
  // CHECK: to, then from: 3 2
  print_ints("to, then from", a, 2);
#pragma omp target map(from : out[0 : 2]) map(to : in[0 : 2])
  out[0] = in[0] + in[1];
  // CHECK-NEXT: from, then to: 5 2
  print_ints("from, then to", a, 2);
}

static void entered_twice_at_once(void) {
  int a[2] = {1, 2}, *alias = a;
#pragma omp target enter data map(to : a) map(to : alias[0 : 2])
#pragma omp target exit data map(release : a)
  // CHECK-NEXT: two items in, one out: present 0
  printf("two items in, one out: present %d\n", is_present(a));
}

static void left_twice_at_once(void) {
  int a[2] = {1, 2}, *alias = a;
#pragma omp target enter data map(to : a)
#pragma omp target enter data map(to : a)
#pragma omp target exit data map(release : a) map(release : alias[0 : 2])
  // CHECK-NEXT: two constructs in, one out: present 1
  printf("two constructs in, one out: present %d\n", is_present(a));
#pragma omp target exit data map(release : a)
}

static void two_sections_leave(void) {
  int a[6] = {0}, *low = a, *high = a + 4;
#pragma omp target enter data map(to : a)
#pragma omp target
  for (int i = 0; i < 6; ++i)
    a[i] = i + 1;
#pragma omp target exit data map(from : low[0 : 2], high[0 : 2])
  // CHECK-NEXT: two sections: 1 2 0 0 5 6
  // CHECK-NEXT: present: 0
  print_ints("two sections", a, 6);
  printf("present: %d\n", is_present(a));
}

int main(void) {
  aliases_on_a_region();
  entered_twice_at_once();
  left_twice_at_once();
  two_sections_leave();
}
