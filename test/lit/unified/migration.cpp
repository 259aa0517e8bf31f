// A large array is moved ahead of the first construct that names it, and then only where the program says
// that the other side has changed it. Small data never moves.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: env LIBOMPTARGET_INFO=32 %run 2>&1 | %check
// RUN: env FERRY_PROFILE=on %run 2>&1 | %check --check-prefix=PROFILE
// PROFILE: ferry: profile: {{.*}}
// PROFILE: {{.*}} of that to migrate 4 MiB
#include "support.h"

#include <vector>

#pragma omp requires unified_shared_memory

int main() {
  constexpr int count = 1 << 20;
  int *pointer = new int[count](), *small = new int();
  std::vector<int> vector(count);
  int *section = new int[count]();

  // CHECK-DAG: ferry: info: {{.*}}: migrating 4194304 bytes of 'pointer' at {{.*}} to the device
  // CHECK-DAG: ferry: info: {{.*}}: migrating 4194304 bytes of 'vector' at {{.*}} to the device
  for (int round = 0; round < 3; ++round) {
#pragma omp target
    ++pointer[5], ++vector[6], ++*small;
  }

  // CHECK: ferry: info: {{.*}}: migrating {{[0-9]+}} bytes of 'section[0:count / 2]' at {{.*}} to the device
  for (int round = 0; round < 3; ++round) {
#pragma omp target data map(from : section[0 : count / 2])
#pragma omp target
    ++section[7];
  }

  // CHECK: ferry: info: {{.*}}: migrating 4194304 bytes of 'pointer[0:count]' at {{.*}} to the host
#pragma omp target update from(pointer[0 : count])
  // CHECK: ferry: info: {{.*}}: migrating 4194304 bytes of 'pointer' at {{.*}} to the device
#pragma omp target
  ++pointer[5];
  // CHECK: 4 3 3 3
  printf("%d %d %d %d\n", pointer[5], vector[6], *small, section[7]);
}
