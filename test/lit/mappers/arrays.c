// A mapper over an array leaves every count balanced, so that the last exit copies the pointees back.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int count, *values;
} List;
#pragma omp declare mapper(List list) map(list, list.values[0 : list.count])

enum { N = 3 };
static int storage[N];
static List lists[N];

static void reset(void) {
  for (int i = 0; i < N; ++i)
    storage[i] = i + 1, lists[i] = (List){1, &storage[i]};
}

static void report(const char *label) {
  int present = 0, host_pointers = 0;
  for (int i = 0; i < N; ++i) {
    present += is_present(&lists[i]) + is_present(&storage[i]);
    host_pointers += lists[i].values == &storage[i];
  }
  printf("%s: %d %d %d, %d present, %d host pointers\n", label, storage[0], storage[1], storage[2], present,
         host_pointers);
}

static void multiply(void) {
#pragma omp target map(lists[0 : N])
  for (int i = 0; i < N; ++i)
    lists[i].values[0] *= 10;
}

// Stale entries of the longer array would overlap the shorter one, which reuses its stack.
__attribute__((noinline)) static int on_the_stack(int count) {
  List local[count];
  int values[count];
  for (int i = 0; i < count; ++i)
    values[i] = i, local[i] = (List){1, &values[i]};
#pragma omp target data map(local[0 : count])
#pragma omp target map(local[0 : count])
  for (int i = 0; i < count; ++i)
    local[i].values[0] += count;
  return values[count - 1];
}

int main(void) {
  reset();
#pragma omp target enter data map(to : lists[0 : N])
  multiply();
  // CHECK: resident: 1 2 3, 6 present, 3 host pointers
  report("resident");
#pragma omp target exit data map(from : lists[0 : N])
  // CHECK-NEXT: exit from: 10 20 30, 0 present, 3 host pointers
  report("exit from");

  reset();
#pragma omp target enter data map(to : lists[0 : N])
#pragma omp target enter data map(to : lists[0 : N])
  storage[0] = 5;
#pragma omp target update to(lists[0 : N])
  multiply();
#pragma omp target update from(lists[0 : 2])
  // CHECK-NEXT: updates: 50 20 3, 6 present, 3 host pointers
  report("updates");

#pragma omp target map(always, tofrom : lists[0 : N])
  for (int i = 0; i < N; ++i)
    lists[i].values[0] += 1;
  // CHECK-NEXT: always: 51 21 4, 6 present, 3 host pointers
  report("always");

  multiply();
#pragma omp target exit data map(delete : lists[0 : N])
  // CHECK-NEXT: delete: 51 21 4, 0 present, 3 host pointers
  report("delete");

  reset();
#pragma omp target map(lists[1 : 2])
  for (int i = 1; i < N; ++i)
    lists[i].values[0] *= 10;
  // CHECK-NEXT: section: 1 20 30, 0 present, 3 host pointers
  report("section");

  // CHECK-NEXT: ten on the stack: 19
  // CHECK-NEXT: five on the stack: 9
  printf("ten on the stack: %d\n", on_the_stack(10));
  printf("five on the stack: %d\n", on_the_stack(5));
}
