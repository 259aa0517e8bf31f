// Deferred constructs of every kind run in the order of their dependences.
// RUN: %run 2>&1 | %check
// Without helper threads, serial code has no task team and nothing can be deferred.
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run 2>&1 | %check
#include "support.h"

enum { N = 50000 };
static int a[N];

static int count_equal(int value) {
  int count = 0;
  for (int i = 0; i < N; ++i)
    count += a[i] == value;
  return count;
}

static void every_construct(void) {
  int seen_by_task = 0;
#pragma omp target enter data map(to : a) nowait depend(out : a)
#pragma omp target teams distribute parallel for nowait depend(inout : a)
  for (int i = 0; i < N; ++i)
    a[i] += 1;
#pragma omp target update from(a) nowait depend(inout : a)
#pragma omp task depend(inout : a) shared(seen_by_task)
  {
    seen_by_task = count_equal(1);
    for (int i = 0; i < N; ++i)
      a[i] = 10;
  }
#pragma omp target update to(a) nowait depend(inout : a)
#pragma omp target teams distribute parallel for nowait depend(inout : a)
  for (int i = 0; i < N; ++i)
    a[i] *= 3;
#pragma omp target exit data map(from : a) nowait depend(inout : a)
#pragma omp taskwait
  // CHECK: task saw 50000, 50000 came back, present 0
  printf("task saw %d, %d came back, present %d\n", seen_by_task, count_equal(30), is_present(a));
}

static void long_chain(void) {
  unsigned hash = 1, expected = 1;
#pragma omp target data map(hash)
  {
    for (int step = 0; step < 300; ++step) {
#pragma omp target map(hash) nowait depend(inout : hash)
      hash = hash * 31 + step;
      expected = expected * 31 + step;
    }
#pragma omp taskwait
  }
  // CHECK-NEXT: chain in order: 1
  printf("chain in order: %d\n", hash == expected);
}

static void diamond(void) {
  int top = 0, left = 0, right = 0, bottom = 0;
#pragma omp target map(from : top) nowait depend(out : top)
  top = 2;
#pragma omp target map(to : top) map(from : left) nowait depend(in : top) depend(out : left)
  left = top * 10;
#pragma omp target map(to : top) map(from : right) nowait depend(in : top) depend(out : right)
  right = top * 100;
#pragma omp target map(to : left, right) map(from : bottom) depend(in : left, right)
  bottom = left + right;
  // CHECK-NEXT: a blocking region joins: 220
  printf("a blocking region joins: %d\n", bottom);
}

int main(void) {
  every_construct();
  long_chain();
  diamond();
}
