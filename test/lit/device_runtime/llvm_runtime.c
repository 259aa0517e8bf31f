// Programs with LLVM's device runtime and with Ferry's share one process, and one stream's reduction scratch.
// REQUIRES: gpu, clang-19
// BUILD: %cc --llvm-device-runtime -DLIBRARY -shared -fPIC %s -Wl,-soname,%basename_t.tmp.so -o %t.so
// BUILD: %cc %s %t.so -Wl,-rpath,'$ORIGIN' -o %t
// RUN: %run 2>&1 | %check
#include "support.h"

#ifdef LIBRARY
#define SUM sum_with_llvm
#else
#define SUM sum_with_ferry
#endif

long sum_with_llvm(long n);

long SUM(long n) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (long i = 0; i < n; ++i)
    sum += i;
  return sum;
}

#ifndef LIBRARY
int main(void) {
  for (int round = 0; round < 2; ++round)
    printf("%ld %ld\n", sum_with_ferry(3000000), sum_with_llvm(2000000));
  // CHECK-COUNT-2: 4499998500000 1999999000000
}
#endif
