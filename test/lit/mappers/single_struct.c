// A mapper's items take the direction that both the mapper and the construct allow.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int count, *values;
} List;
#pragma omp declare mapper(List list) map(list, list.values[0 : list.count])
#pragma omp declare mapper(read_only : List list) map(to : list, list.values[0 : list.count])

int main(void) {
  int a[3] = {1, 2, 3};
  List list = {3, a};
#pragma omp target
  list.values[0] += list.count;
  // CHECK: implicit: 4 2 3
  print_ints("implicit", a, 3);

#pragma omp target map(to : list)
  list.values[0] = 0;
#pragma omp target map(mapper(read_only), tofrom : list)
  list.values[1] = 0;
  // CHECK-NEXT: read only: 4 2 3
  print_ints("read only", a, 3);

#pragma omp target enter data map(to : list)
  a[1] = 20;
#pragma omp target update to(list)
#pragma omp target
  list.values[2] = list.values[1] + 10;
  // CHECK-NEXT: before update from: 4 20 3
  print_ints("before update from", a, 3);
#pragma omp target update from(list)
  // CHECK-NEXT: after update from: 4 20 30
  print_ints("after update from", a, 3);

#pragma omp target exit data map(release : list)
  // CHECK-NEXT: host pointer 1, present 0 0
  printf("host pointer %d, present %d %d\n", list.values == a, is_present(&list), is_present(a));

  List empty = {0, NULL};
  int is_null;
#pragma omp target map(empty) map(from : is_null)
  is_null = empty.values == NULL;
  // CHECK-NEXT: empty list: 1
  printf("empty list: %d\n", is_null);
}
