// A kernel that runs out of stack or heap names the setting, and runs once that is raised.
// REQUIRES: gpu
// RUN: %aborts stack 2>&1 | %check --check-prefixes=FAULT,STACK
// RUN: env LIBOMPTARGET_STACK_SIZE=64K %run stack 2>&1 | %check
// RUN: env LIBOMPTARGET_HEAP_SIZE=8M %aborts heap 2>&1 | %check --check-prefixes=FAULT,HEAP
// RUN: %run heap 2>&1 | %check
#include "support.h"

#pragma omp begin declare target
__attribute__((weak)) int descend(int depth) {
  volatile int frame[16];
  frame[depth % 16] = 1;
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 16];
}
#pragma omp end declare target

int main(int argc, char **argv) {
  int result = 0;
  if (strcmp(argv[1], "stack") == 0) {
#pragma omp target map(result)
    result = descend(200);
  } else {
#pragma omp target map(result)
    for (int block = 0; block < 200; ++block) {
      volatile int *memory = malloc(320 * 1024);
      memory[0] = 1;
      result += memory[0];
    }
  }
  // CHECK: 200
  printf("%d\n", result);
  // FAULT: ferry: error: {{.*}} of main failed: {{.*}}
  // STACK: help: {{.*}} raise LIBOMPTARGET_STACK_SIZE
  // HEAP: help: {{.*}} raise LIBOMPTARGET_HEAP_SIZE
}
