// A deferred region returns before its kernel ends, also in serial code, and two such kernels run side by
// side.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
#include "support.h"

void *llvm_omp_target_alloc_host(size_t size, int device);

int main(void) {
  int *flags = llvm_omp_target_alloc_host(3 * sizeof(int), DEVICE);
  memset(flags, 0, 3 * sizeof(int));
  for (int me = 0; me < 2; ++me) {
#pragma omp target is_device_ptr(flags) nowait
    {
      volatile int *seen = flags;
      seen[me] = 1;
      while (seen[2] == 0)
        continue;
    }
  }
  volatile int *seen = flags;
  while (seen[0] == 0 || seen[1] == 0)
    continue;
  seen[2] = 1;
#pragma omp taskwait
  // CHECK: both were running
  puts("both were running");
}
