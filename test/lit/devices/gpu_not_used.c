// A program with a GPU image that runs elsewhere says why, in one line however many regions it has.
// REQUIRES: has-sm_120, has-clang-22
// UNSUPPORTED: sim
// BUILD: %cc-for-newer-gpu %s -o %t
// BUILD: %cc-for-newer-gpu --no-cpu-image %s -o %t.gpu-only
//
// The CPU run hides any GPU, and the GPU run finds one that is older than the program's.
// RUN: %if cpu %{ export CUDA_VISIBLE_DEVICES=-1 %} %else %{ true %}
// RUN: env FERRY_DEVICE=auto %run 2>&1 | %check -DLEVEL=warning --check-prefixes=%DEVICE,OFFLOADED
// RUN: env FERRY_DEVICE=auto OMP_TARGET_OFFLOAD=default %run.gpu-only 2>&1 \
// RUN:   | %check -DLEVEL=warning --check-prefixes=%DEVICE,HOST
// RUN: env FERRY_DEVICE=gpu %aborts 2>&1 | %check -DLEVEL=error --check-prefix=%DEVICE
#include "support.h"

int main(void) {
  int on_host = 0;
  for (int region = 0; region < 3; ++region) {
#pragma omp target map(on_host)
    on_host += omp_is_initial_device();
  }
  // CPU: ferry: [[LEVEL]]: {{.*(there is no NVIDIA driver|the NVIDIA driver finds no device).*}}
  // GPU: ferry: [[LEVEL]]: {{.*sm_[0-9]+.*sm_[0-9]+.*}}
  // OFFLOADED-NEXT: 0 regions on the host
  // HOST-NEXT: 3 regions on the host
  printf("%d regions on the host\n", on_host);
}
