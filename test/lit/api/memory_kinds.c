// LLVM's device, host and shared memory, by routine and by allocator, and locking the program's own.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
#include "support.h"

void *llvm_omp_target_alloc_device(size_t size, int device);
void *llvm_omp_target_alloc_host(size_t size, int device);
void *llvm_omp_target_alloc_shared(size_t size, int device);
void llvm_omp_target_free_device(void *pointer, int device);
void llvm_omp_target_free_host(void *pointer, int device);
void llvm_omp_target_free_shared(void *pointer, int device);
void *llvm_omp_target_lock_mem(void *pointer, size_t size, int device);
void llvm_omp_target_unlock_mem(void *pointer, int device);

static void combine(const char *label, int *device, int *host, int *shared) {
  int copied[2];
  *host = 1, *shared = 20;
  upload(device, host, sizeof(int));
#pragma omp target is_device_ptr(device, host, shared)
  *shared += *host + *device, *host = 5;
  download(copied, shared, sizeof(int));
#pragma omp target map(host[0 : 1])
  *host += 1;
  printf("%s: shared %d, copied %d, host %d\n", label, *shared, copied[0], *host);
}

static void by_routine(void) {
  int *device = llvm_omp_target_alloc_device(4, DEVICE), *host = llvm_omp_target_alloc_host(4, DEVICE);
  int *shared = llvm_omp_target_alloc_shared(4, DEVICE);
  // CHECK: routines: shared 22, copied 22, host 6
  combine("routines", device, host, shared);
  llvm_omp_target_free_device(device, DEVICE);
  llvm_omp_target_free_host(host, DEVICE);
  llvm_omp_target_free_shared(shared, DEVICE);
}

static void by_allocator(void) {
  int *device = omp_alloc(4, llvm_omp_target_device_mem_alloc),
      *host = omp_alloc(4, llvm_omp_target_host_mem_alloc);
  int *shared = omp_alloc(4, llvm_omp_target_shared_mem_alloc);
  // CHECK-NEXT: allocators: shared 22, copied 22, host 6
  combine("allocators", device, host, shared);
  omp_free(device, llvm_omp_target_device_mem_alloc);
  omp_free(host, llvm_omp_target_host_mem_alloc);
  omp_free(shared, llvm_omp_target_shared_mem_alloc);
}

static void locked(void) {
  enum { N = 300000 };
  int *values = calloc(N, sizeof(int));
  // Only half is locked, so that one copy spans pinned and pageable memory.
  int was_locked = llvm_omp_target_lock_mem(values, N / 2 * sizeof(int), DEVICE) != NULL;
  const int counts[] = {N / 2, N, N};
  for (int round = 0; round < 3; ++round) {
    if (round == 2)
      llvm_omp_target_unlock_mem(values, DEVICE);
    int count = counts[round];
#pragma omp target teams distribute parallel for map(values[0 : count])
    for (int i = 0; i < count; ++i)
      ++values[i];
  }
  // CHECK-NEXT: locked 1: 3 3 2 2
  printf("locked %d: %d %d %d %d\n", was_locked, values[0], values[N / 2 - 1], values[N / 2], values[N - 1]);
  free(values);
}

int main(void) {
  by_routine();
  by_allocator();
  locked();
}
