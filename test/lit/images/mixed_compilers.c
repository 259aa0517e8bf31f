// Libraries from clang 19 and clang 22 share one process, and one present table.
// REQUIRES: clang-22, has-clang-19
// UNSUPPORTED: remote && cpu
// BUILD: %cc-with-clang-19 -DLIBRARY -shared -fPIC %s -Wl,-soname,%basename_t.tmp.so -o %t.so
// BUILD: %cc %s %t.so -Wl,-rpath,'$ORIGIN' -o %t
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int size, *values;
} Vector;

int double_all(Vector *vector);

#ifdef LIBRARY
int double_all(Vector *vector) {
#pragma omp target teams distribute parallel for map(present, alloc : vector[ : 1])
  for (int i = 0; i < vector->size; ++i)
    vector->values[i] *= 2;
  return __clang_major__;
}
#else
int main(void) {
  int values[] = {1, 2, 3}, other = 0;
  Vector vector = {3, values};
#pragma omp target data map(to : vector) map(vector.values[ : 3])
  {
    other = double_all(&vector);
#pragma omp target
    vector.values[0] += 100;
  }
  // CHECK: 22 and 19: 102 4 6
  printf("%d and %d: %d %d %d\n", __clang_major__, other, values[0], values[1], values[2]);
}
#endif
