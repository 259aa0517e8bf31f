// An update or exit acts on the part of its range that is mapped, and refuses parts of two mappings.
// RUN: %run
// RUN: %aborts two 2>&1 | %check
#include "expect.h"

int main(int argc, char **argv) {
  int a[8] = {0};
#pragma omp target enter data map(to : a[2 : 2])
  a[2] = a[5] = 7;
#pragma omp target update to(a[0 : 8])
#pragma omp target map(alloc : a[2 : 2])
  a[3] = a[2] + 1;
  if (argc > 1 && strcmp(argv[1], "two") == 0) {
#pragma omp target enter data map(to : a[6 : 2])
  }
#pragma omp target exit data map(from : a[0 : 8])
  // CHECK: ferry: error: {{.*}} 'a[0:8]' {{.*}} overlaps a mapping without lying inside it
  // CHECK: {{.*}} it also overlaps {{.*}}
  EXPECT(a[3], 8);
  EXPECT(a[5], 7);
  EXPECT(omp_target_is_present(&a[2], omp_get_default_device()), 0);
  return failures != 0;
}
