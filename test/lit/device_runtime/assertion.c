// A failed assert in GPU code prints its condition, and ends the program.
// REQUIRES: gpu
// RUN: %aborts 2>&1 | %check
#include "support.h"

#include <assert.h>

int main(int argc, char **argv) {
  (void)argv;
#pragma omp target
  assert(argc == 5);
}
// CHECK: {{.*}}assertion.c:11: {{.*}}Assertion `argc == 5` failed.
// CHECK: ferry: error: {{.*}}assert{{.*}}
