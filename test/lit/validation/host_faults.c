// A copy that the host's memory cannot take names its construct and variable.
// UNSUPPORTED: sanitizer
// RUN: %exits 139 %run 16 2>&1 | %check --check-prefix=LONG
// RUN: %exits 139 %run 16777216 2>&1 | %check --check-prefix=LONG
// RUN: %exits 139 %run 2>&1 | %check --check-prefix=CONSTANT
#include "support.h"

#include <sys/mman.h>

int main(int argc, char **argv) {
  enum { page = 4096 };
  const long excess = argc > 1 ? atol(argv[1]) : page;
  char *bytes = mmap(NULL, page + excess, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(bytes, page, PROT_READ);
  // LONG: ferry: error: {{.*}}host_faults.c:[[@LINE+1]]: entering a data region: cannot copy 'bytes[0:page + excess]' {{.*}} to the device: at offset {{.*}} the host's memory has ended
#pragma omp target enter data map(to : bytes[0 : page + excess]) if (argc > 1)
  // CONSTANT: ferry: error: {{.*}}host_faults.c:[[@LINE+2]]: target region: cannot copy 'bytes[0:10]' {{.*}} from the device: at offset {{.*}} the host's memory is read-only
  // CONSTANT-NEXT: help: map constant data with 'to'{{.*}}
#pragma omp target map(bytes[0 : 10])
  bytes[0] = 1;
}
