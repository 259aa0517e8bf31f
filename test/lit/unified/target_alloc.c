// The host can use what omp_target_alloc gives, and kernels can use their own heap.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: %run
// RUN: env FERRY_MANAGED_LIMIT=0 %run
#include "expect.h"

#include <omp.h>

#pragma omp requires unified_shared_memory

int main(void) {
  for (size_t count = 1; count <= 1 << 20; count *= 32) {
    int *values = omp_target_alloc(count * sizeof(int), omp_get_default_device()), copy = 0;
    values[count - 1] = 1;
#pragma omp target
    {
      volatile int *own = malloc(count * sizeof(int));
      own[count - 1] = values[count - 1];
      values[count - 1] += own[count - 1];
      free((int *)own);
    }
    EXPECT(values[count - 1], 2);
    omp_target_memcpy(&copy, values, sizeof copy, 0, (count - 1) * sizeof(int), omp_get_initial_device(),
                      omp_get_default_device());
    EXPECT(copy, 2);
    omp_target_free(values, omp_get_default_device());
  }
  return failures != 0;
}
