// LLVM's routines for record and replay are refused by name, and ordinary regions still run.
// RUN: %run 2>&1 | %check
#include "support.h"

#include <stdbool.h>

int __tgt_activate_record_replay(int64_t device, uint64_t memory_size, void *address, bool record,
                                 bool save_output, uint64_t *pointer_offset);
int __tgt_target_kernel_replay(void *location, int64_t device, void *kernel, void *memory,
                               int64_t memory_size, void **arguments, ptrdiff_t *offsets, int32_t count,
                               int32_t teams, int32_t threads, uint64_t trip_count);

int main(void) {
  uint64_t offset = 0;
  // CHECK: ferry: error: LLVM's routines for record and replay are not supported{{.*}}
  // CHECK-NEXT: record: refused
  printf("record: %s\n", outcome(__tgt_activate_record_replay(0, 1 << 20, NULL, true, false, &offset)));
  // CHECK-NEXT: ferry: error: LLVM's routines for record and replay are not supported{{.*}}
  // CHECK-NEXT: replay: refused
  printf("replay: %s\n", outcome(__tgt_target_kernel_replay(NULL, 0, NULL, NULL, 0, NULL, NULL, 0, 1, 1, 0)));

  int x = 1;
#pragma omp target map(x)
  x += 1;
  // CHECK-NEXT: afterwards: 2
  printf("afterwards: %d\n", x);
}
