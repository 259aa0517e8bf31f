// A rectangle is checked as a whole: when any row is out of range, no row moves.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef const size_t Pair[2];

static int host[8][8], *block;

static void attempt(const char *label, void *device, int to_device, Pair volume, Pair offsets, Pair extents) {
  Pair origin = {0, 0}, host_extents = {8, 8};
  int status = to_device ? omp_target_memcpy_rect(device, host, sizeof(int), 2, volume, offsets, origin,
                                                  extents, host_extents, DEVICE, HOST)
                         : omp_target_memcpy_rect(host, device, sizeof(int), 2, volume, origin, offsets,
                                                  host_extents, extents, HOST, DEVICE);
  int contents[16], changed = 0;
  download(contents, block, sizeof contents);
  for (int i = 0; i < 16; ++i)
    changed += contents[i] != -1;
  for (int i = 0; i < 64; ++i)
    changed += host[i / 8][i % 8] != 0;
  printf("%s: %s, %d changed\n", label, outcome(status), changed);
}

int main(void) {
  block = omp_target_alloc(16 * sizeof(int), DEVICE);
  omp_target_memset(block, 0xff, 16 * sizeof(int), DEVICE);

  // CHECK: ferry: error: omp_target_memcpy_rect: destination: {{.*}} overrun the 64-byte allocation at {{0x[0-9a-f]+}} by 8 bytes
  // CHECK-NEXT: last row written outside: refused, 0 changed
  attempt("last row written outside", block, 1, (Pair){5, 2}, (Pair){0, 0}, (Pair){5, 4});
  // CHECK-NEXT: ferry: error: omp_target_memcpy_rect: source: {{.*}} overrun the 64-byte allocation at {{0x[0-9a-f]+}} by 8 bytes
  // CHECK-NEXT: last row read outside: refused, 0 changed
  attempt("last row read outside", block, 0, (Pair){2, 2}, (Pair){3, 0}, (Pair){5, 4});
  // CHECK-NEXT: ferry: error: omp_target_memcpy_rect: destination: 2 elements from index 3 overrun dimension 1, which has 4
  // CHECK-NEXT: wider than its rows: refused, 0 changed
  attempt("wider than its rows", block, 1, (Pair){2, 2}, (Pair){0, 3}, (Pair){4, 4});
  // CHECK-NEXT: ferry: error: omp_target_memcpy_rect: destination: the array wraps around the address space
  // CHECK-NEXT: pitch wraps: refused, 0 changed
  attempt("pitch wraps", block, 1, (Pair){2, 2}, (Pair){0, 0}, (Pair){2, ((size_t)1 << 62) + 4});
  // CHECK-NEXT: ferry: error: omp_target_memcpy_rect: destination: {{.*}} overrun dimension 1, which has 4
  // CHECK-NEXT: offset wraps: refused, 0 changed
  attempt("offset wraps", block, 1, (Pair){2, 2}, (Pair){0, SIZE_MAX}, (Pair){4, 4});
  // CHECK-NEXT: ferry: error: omp_target_memcpy_rect: source: the pointer is null
  // CHECK-NEXT: null: refused, 0 changed
  attempt("null", NULL, 0, (Pair){2, 2}, (Pair){0, 0}, (Pair){4, 4});

  int on_host[16] = {1, 1};
  // CHECK-NEXT: ferry: error: omp_target_memcpy_rect: source: {{0x[0-9a-f]+}} is not device memory{{.*}}
  // CHECK-NEXT: host as the device: refused, 0 changed
  attempt("host as the device", on_host, 0, (Pair){2, 2}, (Pair){0, 0}, (Pair){4, 4});

  void *freed = omp_target_alloc(16 * sizeof(int), DEVICE);
  omp_target_free(freed, DEVICE);
  // CHECK-NEXT: ferry: error: omp_target_memcpy_rect: source: {{0x[0-9a-f]+}} is in no live allocation{{.*}} freed{{.*}}
  // CHECK-NEXT: freed: refused, 0 changed
  attempt("freed", freed, 0, (Pair){2, 2}, (Pair){0, 0}, (Pair){4, 4});

  // CHECK-NEXT: empty: done, 0 changed
  attempt("empty", block, 1, (Pair){0, 2}, (Pair){0, 0}, (Pair){4, 4});
  // CHECK-NEXT: the last corner: done, 4 changed
  attempt("the last corner", block, 1, (Pair){2, 2}, (Pair){2, 2}, (Pair){4, 4});
}
