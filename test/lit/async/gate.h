// A kernel that runs until the host lets it go, so that a test knows what is still in flight.
#pragma once

#include "expect.h"

#include <sched.h>

void *llvm_omp_target_alloc_host(size_t size, int device);

static inline int *pinned_ints(int count) {
  return (int *)memset(llvm_omp_target_alloc_host(count * sizeof(int), DEVICE), 0, count * sizeof(int));
}

/// For device code.
#define PASS_GATE(gate)                                                                                      \
  while (*(volatile int *)(gate) == 0)                                                                       \
  continue

static inline void open_gate(int *gate) { __atomic_store_n(gate, 1, __ATOMIC_RELEASE); }

/// Returns once all the tasks so far that name `key` are queued on the device, and hangs if one waits on the
/// host. A mapping is made when its construct is queued.
static inline void await_queued(int *key) {
  static char marks[64];
  static int used;
  char *const mark = &marks[2 * used++];
#pragma omp target enter data map(alloc : mark[0 : 1]) nowait depend(inout : key[0])
  while (!is_present(mark))
    sched_yield();
}
