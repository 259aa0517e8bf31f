// What needs one address space is refused by name on a remote device. Pinned memory still serves for copies.
// REQUIRES: remote
// RUN: %run 2>&1 | %check
// RUN: %aborts pinned 2>&1 | %check --check-prefix=PINNED
// RUN: %aborts interop 2>&1 | %check --check-prefix=INTEROP
#include "support.h"

#include <ferry/ferry.h>

void *llvm_omp_target_alloc_host(size_t size, int device);
void *llvm_omp_target_alloc_shared(size_t size, int device);

int main(int argc, char **argv) {
  int *pinned = llvm_omp_target_alloc_host(sizeof(int), DEVICE);
  *pinned = 1;
#pragma omp target map(pinned[0 : 1])
  ++*pinned;
  if (argc > 1 && strcmp(argv[1], "pinned") == 0) {
    // PINNED: ferry: error: {{.*}} is pinned host memory, which a remote device cannot reach
#pragma omp target is_device_ptr(pinned)
    ++*pinned;
  } else if (argc > 1) {
    omp_interop_t object = omp_interop_none;
    // INTEROP: ferry: error: {{.*}}interop: a remote device has no stream or context{{.*}}
#pragma omp interop init(targetsync : object)
  }
  // CHECK: ferry: error: llvm_omp_target_alloc_shared: a remote device has no managed memory{{.*}}
  const void *managed = llvm_omp_target_alloc_shared(1, DEVICE);
  ferry_buffer buffer;
  const int status = ferry_buffer_create("name", 1, DEVICE, &buffer);
  // CHECK-NEXT: 2 (nil) 11 ferry_buffer_create: a remote device cannot share buffers or events between processes
  printf("%d %p %d %s\n", *pinned, managed, status, ferry_last_error());
}
