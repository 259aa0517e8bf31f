// A declare target variable is always present, starts from its initialiser, and moves only on request.
// RUN: %run 2>&1 | %check
#include "support.h"

#pragma omp begin declare target
int counter = 5, table[4] = {1, 2, 3, 4}, *pointer;
int second = 7;
static int next(void) { return ++counter; }
#pragma omp end declare target

int main(void) {
  counter = 100;
  // CHECK: before any region: present 1, device 5
  printf("before any region: present %d, device %d\n", is_present(&counter), device_value(&counter));

  int seen;
#pragma omp target map(from : seen) map(tofrom : counter)
  seen = next() + second++;
  // CHECK-NEXT: a map moves nothing: saw 13, host 100
  printf("a map moves nothing: saw %d, host %d\n", seen, counter);

#pragma omp target update from(counter, second)
  // CHECK-NEXT: update from: 6 8
  printf("update from: %d %d\n", counter, second);

  table[1] = table[2] = 0;
#pragma omp target update to(table[2 : 1])
#pragma omp target map(always, from : table)
  table[0] = next();
  // CHECK-NEXT: always: 7 2 0 4
  print_ints("always", table, 4);

#pragma omp target exit data map(delete : counter)
  // CHECK-NEXT: after delete: present 1, device 7
  printf("after delete: present %d, device %d\n", is_present(&counter), device_value(&counter));

  int a[2] = {1, 2};
  pointer = a;
#pragma omp target data map(pointer[0 : 2])
  {
    a[0] = 0;
#pragma omp target
    pointer[1] += pointer[0];
  }
  // CHECK-NEXT: attached global: 1 3
  print_ints("attached global", pointer, 2);
}
