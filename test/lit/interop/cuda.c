// Beside the CUDA driver, started first or second: its memory works, and its stream work is ordered.
// REQUIRES: real-gpu
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
// RUN: %run openmp-first 2>&1 | %check
#include "support.h"

#include <dlfcn.h>

// The driver is reached by name, so that building the test takes no toolkit headers.
#define CUDA(name, types, ...)                                                                               \
  (((int(*) types)dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))(__VA_ARGS__) == 0                          \
       ? (void)0                                                                                             \
       : (void)(puts("ferry: " #name), abort()))

static void use_memory(int *memory) {
  int values[4] = {1, 2, 3, 4};
  upload(memory, values, sizeof values);
#pragma omp target is_device_ptr(memory)
  memory[1] += 20;
  omp_target_associate_ptr(values, memory, sizeof values, 0, DEVICE);
#pragma omp target update from(values)
  omp_target_disassociate_ptr(values, DEVICE);
  print_ints(outcome(omp_target_memcpy(memory, values, 8, 4092, 0, DEVICE, HOST)), values, 4);
}

int main(int argc, char **argv) {
  if (argc > 1)
    omp_target_free(omp_target_alloc(1, DEVICE), DEVICE);
  void *primary, *current, *memory[3];
  CUDA(cuInit, (unsigned), 0);
  CUDA(cuDevicePrimaryCtxRetain, (void **, int), &primary, 0);
  CUDA(cuCtxSetCurrent, (void *), primary);
  CUDA(cuMemAlloc_v2, (void **, size_t), &memory[0], 4096);
  CUDA(cuMemHostAlloc, (void **, size_t, unsigned), &memory[1], 4096, 0);
  CUDA(cuMemAllocManaged, (void **, size_t, unsigned), &memory[2], 4096, 1);
  // CHECK: ferry: error: omp_target_memcpy: {{.*}} by 4 bytes
  // CHECK-NEXT: refused: 1 22 3 4
  // CHECK-NEXT: ferry: error: omp_target_memcpy: {{.*}} by 4 bytes
  // CHECK-NEXT: refused: 1 22 3 4
  // CHECK-NEXT: ferry: error: omp_target_memcpy: {{.*}} by 4 bytes
  // CHECK-NEXT: refused: 1 22 3 4
  for (int kind = 0; kind < 3; ++kind)
    use_memory(memory[kind]);

  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(targetsync : interop)
  void *stream = omp_get_interop_ptr(interop, omp_ipr_targetsync, NULL);
  int *value = memory[0], seen = 0;
  volatile int *gate = memory[1];
  *gate = 0;
  // The stream stalls until the host opens the gate, which it can only do if `nowait` lets it go on.
  CUDA(cuStreamWaitValue32_v2, (void *, void *, unsigned, unsigned), stream, memory[1], 1, 0);
  CUDA(cuMemsetD32Async, (void *, unsigned, size_t, void *), value, 77, 1, stream);
#pragma omp interop use(interop) nowait depend(out : value)
#pragma omp target is_device_ptr(value) map(from : seen) nowait depend(in : value)
  seen = *value;
  for (const double until = omp_get_wtime() + 0.05; omp_get_wtime() < until;)
    continue;
  *gate = 1;
#pragma omp taskwait
  // CHECK-NEXT: primary 1, seen 77
  printf("primary %d, seen %d\n", omp_get_interop_ptr(interop, omp_ipr_device_context, NULL) == primary,
         seen);
#pragma omp interop destroy(interop)

  void *own;
  CUDA(cuCtxCreate_v2, (void **, unsigned, int), &own, 0, 0);
#pragma omp target map(seen)
  ++seen;
  CUDA(cuCtxGetCurrent, (void **), &current);
  // CHECK-NEXT: own context kept 1, seen 78
  printf("own context kept %d, seen %d\n", current == own, seen);
}
