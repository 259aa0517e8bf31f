// A map that OpenMP forbids, or that cannot be served, ends the program with its cause.
// RUN: %aborts region 2>&1 | %check --check-prefixes=CHECK,ABSENT
// RUN: %aborts enter 2>&1 | %check --check-prefixes=CHECK,ABSENT
// RUN: %aborts exit 2>&1 | %check --check-prefixes=CHECK,ABSENT
// RUN: %aborts update 2>&1 | %check --check-prefixes=CHECK,ABSENT
// RUN: %aborts partly-present 2>&1 | %check --check-prefixes=CHECK,PARTLY
// RUN: %aborts extend 2>&1 | %check --check-prefixes=CHECK,OVERLAP
// RUN: %aborts too-large 2>&1 | %check --check-prefixes=CHECK,MEMORY
#include "support.h"

int main(int argc, char **argv) {
  int a[10] = {0}, absent[3] = {0};
#pragma omp target enter data map(to : a[0 : 5])
  // CHECK: started
  printf("started\n");

  if (strcmp(argv[1], "region") == 0) {
#pragma omp target map(present, tofrom : absent)
    absent[0] = 1;
  } else if (strcmp(argv[1], "enter") == 0) {
#pragma omp target enter data map(present, to : absent)
  } else if (strcmp(argv[1], "exit") == 0) {
#pragma omp target exit data map(present, from : absent)
  } else if (strcmp(argv[1], "update") == 0) {
#pragma omp target update to(present : absent)
  } else if (strcmp(argv[1], "partly-present") == 0) {
#pragma omp target enter data map(present, to : a[3 : 4])
  } else if (strcmp(argv[1], "extend") == 0) {
#pragma omp target enter data map(to : a[3 : 4])
  } else {
    char *far = (char *)((size_t)1 << 60);
#pragma omp target enter data map(alloc : far[0 : (size_t)1 << 50])
  }
  // ABSENT-NEXT: ferry: error: {{.*}}illegal_maps.c:{{.*}} 'absent' (12 bytes at {{0x[0-9a-f]+}}) has the 'present' modifier, but is not mapped on the device
  // PARTLY-NEXT: ferry: error: {{.*}} 'a[3:4]' (16 bytes at {{0x[0-9a-f]+}}) {{.*}}
  // OVERLAP-NEXT: ferry: error: {{.*}} 'a[3:4]' (16 bytes at {{0x[0-9a-f]+}}) overlaps a mapping without lying inside it
  // OVERLAP-NEXT: note: the mapping is 'a[0:5]' (20 bytes at {{0x[0-9a-f]+}}), mapped at {{.*}}illegal_maps.c:13
  // MEMORY-NEXT: ferry: error: {{.*}} cannot map 'far[{{.*}}: out of device memory: 1 PiB were requested, {{.*}} are free, {{.*}} are pooled
  // MEMORY-NEXT: note: 20 bytes are held by 'a[0:5]', mapped at {{.*}}illegal_maps.c:13
}
