// A GPU either serves unified shared memory, or is left unused with one line that says why.
// REQUIRES: gpu
// RUN: env %if sim %{ OMP_TARGET_OFFLOAD=default %} %else %{ FERRY_DEVICE=auto %} %run 2>&1 | %check
#include "support.h"

#pragma omp requires unified_shared_memory

#pragma omp begin declare target
#ifdef __NVPTX__
static int runs_on_gpu(void) { return 1; }
#else
static int runs_on_gpu(void) { return 0; }
#endif
#pragma omp end declare target

int main(void) {
  int *unmapped = calloc(1, sizeof(int)), on_gpu = -1;
#pragma omp target map(from : on_gpu)
  *unmapped = 7, on_gpu = runs_on_gpu();
  // CHECK: {{(ferry: warning: .*unified_shared_memory.*[[:space:]]on the GPU 0|on the GPU 1)}}, wrote 7
  printf("on the GPU %d, wrote %d\n", on_gpu, *unmapped);
  free(unmapped);
}
