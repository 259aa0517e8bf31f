// A program gets the heap if a library that it links requires unified shared memory. One that loads such a
// library later needs `ferry run`, and is told so.
// REQUIRES: gpu
// BUILD: %cc %s -DLIBRARY -shared -fPIC -Wl,-soname,%basename_t.tmp.so -o %t.so
// BUILD: %cc %s -DLINKED %t.so '-Wl,-rpath,$ORIGIN' -o %t && %cc %s -o %t.loader
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
// RUN: %ferry run --unified-memory -- %t.loader %t.so 2>&1 | %check
// RUN: %exits 134 %t.loader %t.so 2>&1 | %check --check-prefix=REFUSED
// CHECK: 11 11
// REFUSED: ferry: error: {{.*}}requires unified_shared_memory{{.*}}'ferry run --unified-memory'
#include "support.h"

#include <dlfcn.h>

int add_own(const int *value);

#ifdef LIBRARY
#pragma omp requires unified_shared_memory

static int own = 1;

int add_own(const int *value) {
  const int **both = malloc(2 * sizeof *both);
  both[0] = value, both[1] = &own;
  int sum = 0;
#pragma omp target map(from : sum)
  sum = *both[0] + *both[1];
  free(both);
  return sum;
}
#else
static int call(const char *path, const int *value) {
#ifdef LINKED
  return add_own(value);
#else
  void *library = dlopen(path, RTLD_NOW);
  const int sum = ((int (*)(const int *))dlsym(library, "add_own"))(value);
  dlclose(library);
  return sum;
#endif
}

int main(int count, char **arguments) {
  int *value = malloc(1 << 20);
  *value = 10;
  const int first = call(arguments[count - 1], value);
  printf("%d %d\n", first, call(arguments[count - 1], value));
}
#endif
