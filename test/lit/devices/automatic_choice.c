// Left to choose, Ferry takes the GPU if there is an image for it, and otherwise the CPU device.
// BUILD: %cc %s -o %t
// BUILD: %cc-cpu-only %s -o %t.cpu-only
// RUN: env -u FERRY_DEVICE %run.cpu-only 2>&1 | %check -DIMAGE=CPU
// RUN: %if real-gpu %{ env -u FERRY_DEVICE %} %run 2>&1 | %check -DIMAGE=%if gpu %{GPU%} %else %{CPU%}
#include "support.h"

#pragma omp begin declare target
#ifdef __NVPTX__
static int runs_on_gpu(void) { return 1; }
#else
static int runs_on_gpu(void) { return 0; }
#endif
#pragma omp end declare target

int main(void) {
  int on_gpu = -1, on_host = -1;
#pragma omp target map(from : on_gpu, on_host)
  on_gpu = runs_on_gpu(), on_host = omp_is_initial_device();
  // CHECK: ran the [[IMAGE]] image
  printf("ran the %s image\n", on_host ? "host" : on_gpu ? "GPU" : "CPU");
}
