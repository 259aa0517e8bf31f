// The work that follows a deferred download, such as restoring host pointers, is done when its task is.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int count, *values;
} List;
#pragma omp declare mapper(List list) map(list, list.values[0 : list.count])

enum { N = 50 };

int main(void) {
  int storage[N], wrong = 0;
  List lists[N];
  for (int i = 0; i < N; ++i)
    storage[i] = i, lists[i] = (List){1, &storage[i]};

  for (int i = 0; i < N; ++i) {
    List *list = &lists[i];
#pragma omp target enter data map(to : list[0 : 1]) nowait depend(out : *list)
#pragma omp target map(list[0 : 1]) nowait depend(inout : *list)
    list->values[0] += 100;
#pragma omp target exit data map(from : list[0 : 1]) nowait depend(inout : *list)
  }
#pragma omp taskwait
  for (int i = 0; i < N; ++i)
    wrong += storage[i] != i + 100 || lists[i].values != &storage[i] || is_present(&lists[i]) ||
             is_present(&storage[i]);
  // CHECK: 0 wrong
  printf("%d wrong\n", wrong);
}
