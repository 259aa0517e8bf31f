// An attached pointer holds a device address on the device and a host address on the host, whatever moves.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int count, *values, tag;
} List;

static void on_one_region(void) {
  int a[4] = {1, 2, 3, 4};
  List list = {2, a, 0};
#pragma omp target map(list, list.values[2 : 2])
  list.tag = list.values[2] += list.values[3];
  // CHECK: region: tag 7, element 7, host pointer 1
  printf("region: tag %d, element %d, host pointer %d\n", list.tag, a[2], list.values == a);
}

static void through_updates(void) {
  int a[2] = {1, 2};
  List list = {2, a, 0};
#pragma omp target enter data map(to : list, list.values[0 : 2])
  list.tag = 10;
#pragma omp target update to(list)
#pragma omp target
  list.values[0] += list.tag++;
#pragma omp target update from(list)
  // CHECK-NEXT: updates: tag 11, host 1, device 11, host pointer 1
  printf("updates: tag %d, host %d, device %d, host pointer %d\n", list.tag, a[0], device_value(a),
         list.values == a);

#pragma omp target map(always, tofrom : list)
  list.values[0] += list.tag++;
  // CHECK-NEXT: always: tag 12, host 1, device 22, host pointer 1
  printf("always: tag %d, host %d, device %d, host pointer %d\n", list.tag, a[0], device_value(a),
         list.values == a);

#pragma omp target exit data map(from : list, list.values[0 : 2])
  // CHECK-NEXT: exit: element 22, host pointer 1, present 0 0
  printf("exit: element %d, host pointer %d, present %d %d\n", a[0], list.values == a, is_present(&list),
         is_present(a));
}

static void attached_again(void) {
  int first[1] = {1}, second[1] = {2};
  List list = {1, first, 0};
#pragma omp target data map(list)
  for (int round = 0; round < 2; ++round) {
    list.values = round == 0 ? first : second;
#pragma omp target data map(list.values[0 : 1])
#pragma omp target
    list.values[0] *= 10;
  }
  // CHECK-NEXT: attached again: 10 20, host pointer 1
  printf("attached again: %d %d, host pointer %d\n", first[0], second[0], list.values == second);
}

static void to_storage_that_is_present(void) {
  int a[2] = {1, 2};
  List list = {2, a, 0};
#pragma omp target data map(a)
  {
    a[1] = 0;
#pragma omp target map(list, list.values[0 : 0])
    list.values[0] += list.values[1];
  }
  // CHECK-NEXT: present pointee: 3 2
  print_ints("present pointee", a, 2);
}

static void array_of_structs(void) {
  int storage[3] = {1, 2, 3};
  List lists[3] = {{1, storage + 2, 0}, {1, storage + 1, 0}, {1, storage, 0}};
#pragma omp target enter data map(to : lists)
  for (int i = 0; i < 3; ++i) {
#pragma omp target enter data map(to : lists[i].values[0 : 1])
  }
#pragma omp target update to(lists[1 : 2])
#pragma omp target
  for (int i = 0; i < 3; ++i)
    lists[i].values[0] += 10 * i;
#pragma omp target update from(lists)
  for (int i = 0; i < 3; ++i) {
#pragma omp target exit data map(from : lists[i].values[0 : 1])
  }
#pragma omp target exit data map(from : lists)
  // CHECK-NEXT: array: 21 12 3
  // CHECK-NEXT: host pointer 1, present 0
  print_ints("array", storage, 3);
  printf("host pointer %d, present %d\n", lists[2].values == storage, is_present(lists));
}

static void two_levels(void) {
  int a[2] = {1, 2};
  List list = {2, a, 0};
  struct {
    List *list;
  } owner = {&list};
#pragma omp target data map(owner, owner.list[0 : 1])
#pragma omp target data map(list.values[0 : 2])
#pragma omp target
  owner.list->values[1] += owner.list->count;
  // CHECK-NEXT: two levels: 4, host pointers 1 1
  printf("two levels: %d, host pointers %d %d\n", a[1], owner.list == &list, list.values == a);
}

int main(void) {
  on_one_region();
  through_updates();
  attached_again();
  to_storage_that_is_present();
  array_of_structs();
  two_levels();
}
