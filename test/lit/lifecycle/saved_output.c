// What the program has written is saved when a kernel exits or a construct fails.
// REQUIRES: gpu
// RUN: %exits 3 %run %t.%DEVICE.saved exit
// RUN: %check --check-prefixes=CHECK,EXIT < %t.%DEVICE.saved
// RUN: %aborts %t.%DEVICE.saved fail 2> /dev/null
// RUN: %check < %t.%DEVICE.saved
// CHECK: written
// EXIT-NEXT: by the handler
#include "support.h"

static FILE *file;

static void finish(void) { fputs("by the handler\n", file); }

int main(int argc, char **argv) {
  file = fopen(argv[1], "w");
  fputs("written\n", file);
  atexit(finish);
  if (strcmp(argv[2], "exit") == 0) {
#pragma omp target
    exit(3);
  }
#pragma omp target update to(present : argc)
}
