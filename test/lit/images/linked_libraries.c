// A program, an object file and shared libraries, one without kernels, share one present table.
// BUILD: %cc -DKERNELS -shared -fPIC %s -Wl,-soname,%basename_t.tmp.kernels.so -o %t.kernels.so
// BUILD: %cc -DNO_KERNELS -shared -fPIC %s -Wl,-soname,%basename_t.tmp.plain.so -o %t.plain.so
// BUILD: %cc -DOBJECT -c %s -o %t.o
// BUILD: %cc %s %t.o %t.kernels.so %t.plain.so -Wl,-rpath,'$ORIGIN' -o %t
// UNSUPPORTED: remote && cpu
// RUN: %run 2>&1 | %check
// RUN: env LIBOMPTARGET_INFO=-1 %run 2>/dev/null | %check
#include "support.h"

#if defined(KERNELS)

int library_calls = 100;
#pragma omp declare target to(library_calls)

int scale_in_library(int *values) {
#pragma omp target map(values[0 : 2])
  values[0] *= 10, ++library_calls;
#pragma omp target update from(library_calls)
  return library_calls;
}

#elif defined(NO_KERNELS)

int successor(int x) { return x + 1; }
#pragma omp declare target to(successor)

#elif defined(OBJECT)

int doubled(int x) { return 2 * x; }
#pragma omp declare target to(doubled)

void add_in_object(int *values) {
#pragma omp target map(values[0 : 2])
  values[1] += values[0];
}

#else

int scale_in_library(int *values), successor(int x), doubled(int x);
void add_in_object(int *values);
#pragma omp declare target to(doubled)

int main(void) {
  int values[2] = {successor(0), 2}, calls;
#pragma omp target data map(values)
  {
#pragma omp target
    values[0] = doubled(values[0]);
    calls = scale_in_library(values);
    add_in_object(values);
    // CHECK: meanwhile: 1 2
    print_ints("meanwhile", values, 2);
  }
  // CHECK-NEXT: after: 20 22
  // CHECK-NEXT: library global: 101
  print_ints("after", values, 2);
  printf("library global: %d\n", calls);
}

#endif
