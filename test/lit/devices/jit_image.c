// A bitcode image needs a compiler at run time, which Ferry does not carry.
// REQUIRES: cuda-toolkit
// BUILD: %cc-for-older-gpu --no-cpu-image -fopenmp-target-jit %s -o %t
// RUN: env FERRY_DEVICE=auto %aborts 2>&1 | %check
#include "support.h"

int main(void) {
  int x = 0;
#pragma omp target map(x)
  x = 1;
  // CHECK: ferry: error: {{.*}} JIT images are not supported {{.*}}
  return x;
}
