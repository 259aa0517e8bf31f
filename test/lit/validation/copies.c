// A copy whose device range is not inside one live allocation is refused, explained, and changes nothing.
// RUN: %run 2>&1 | %check
#include "support.h"

static char host[256], *block;

static void attempt(const char *label, int status) {
  char contents[100];
  download(contents, block, sizeof contents);
  int changed = 0;
  for (int i = 0; i < COUNT(contents); ++i)
    changed += contents[i] != 'd';
  for (int i = 0; i < COUNT(host); ++i)
    changed += host[i] != 'h';
  printf("%s: %s, %d changed\n", label, outcome(status), changed);
}

static void overruns(void) {
  // CHECK: ferry: error: omp_target_memcpy: destination: 101 bytes at offset 0 overrun the 100-byte allocation at {{0x[0-9a-f]+}} by 1 byte
  // CHECK-NEXT: one byte too many: refused, 0 changed
  attempt("one byte too many", omp_target_memcpy(block, host, 101, 0, 0, DEVICE, HOST));
  // CHECK-NEXT: ferry: error: omp_target_memcpy: source: 50 bytes at offset 57 overrun the 100-byte allocation at {{0x[0-9a-f]+}} by 7 bytes
  // CHECK-NEXT: read past the end: refused, 0 changed
  attempt("read past the end", omp_target_memcpy(host, block, 50, 0, 57, HOST, DEVICE));
  // CHECK-NEXT: ferry: error: omp_target_memcpy: destination: {{.*}} 100-byte allocation at {{0x[0-9a-f]+}} by 1 byte
  // CHECK-NEXT: starts at the end: refused, 0 changed
  attempt("starts at the end", omp_target_memcpy(block, host, 1, 100, 0, DEVICE, HOST));

  char *larger = omp_target_alloc(200, DEVICE);
  // CHECK-NEXT: ferry: error: omp_target_memcpy: destination: 200 bytes at offset 0 overrun the 100-byte allocation at {{0x[0-9a-f]+}} by 100 bytes
  // CHECK-NEXT: device to smaller: refused, 0 changed
  attempt("device to smaller", omp_target_memcpy(block, larger, 200, 0, 0, DEVICE, DEVICE));
  // CHECK-NEXT: ferry: error: omp_target_memcpy: source: 200 bytes at offset 0 overrun the 100-byte allocation at {{0x[0-9a-f]+}} by 100 bytes
  // CHECK-NEXT: device from smaller: refused, 0 changed
  attempt("device from smaller", omp_target_memcpy(larger, block, 200, 0, 0, DEVICE, DEVICE));
  omp_target_free(larger, DEVICE);

  // CHECK-NEXT: ferry: error: omp_target_memset: destination: 101 bytes at offset 0 overrun the 100-byte allocation at {{0x[0-9a-f]+}} by 1 byte
  // CHECK-NEXT: memset: refused, 0 changed
  attempt("memset", omp_target_memset(block, 0, 101, DEVICE) == NULL);

  int mapped[3] = {0};
#pragma omp target data map(mapped)
  // CHECK-NEXT: ferry: error: omp_target_memcpy: source: 13 bytes at offset 0 overrun the 12-byte allocation at {{0x[0-9a-f]+}} by 1 byte
  // CHECK-NEXT: past a mapped variable: refused, 0 changed
  attempt("past a mapped variable",
          omp_target_memcpy(host, omp_get_mapped_ptr(mapped, DEVICE), 13, 0, 0, HOST, DEVICE));
}

static void wrong_pointers(void) {
  char *freed = omp_target_alloc(100, DEVICE), other[8] = {0};
  omp_target_free(freed, DEVICE);
  // CHECK-NEXT: ferry: error: omp_target_memcpy: source: {{0x[0-9a-f]+}} is in no live allocation{{.*}} freed{{.*}}
  // CHECK-NEXT: freed: refused, 0 changed
  attempt("freed", omp_target_memcpy(host, freed, 8, 0, 0, HOST, DEVICE));
  // CHECK-NEXT: ferry: error: omp_target_memcpy: destination: the pointer is null
  // CHECK-NEXT: null on the device: refused, 0 changed
  attempt("null on the device", omp_target_memcpy(NULL, host, 8, 0, 0, DEVICE, HOST));
  // CHECK-NEXT: ferry: error: omp_target_memcpy: source: the pointer is null
  // CHECK-NEXT: null on the host: refused, 0 changed
  attempt("null on the host", omp_target_memcpy(block, NULL, 8, 0, 0, DEVICE, HOST));
  // CHECK-NEXT: ferry: error: omp_target_memcpy: destination: {{0x[0-9a-f]+}} is not device memory{{.*}}
  // CHECK-NEXT: host as the device: refused, 0 changed
  attempt("host as the device", omp_target_memcpy(host, other, 8, 0, 0, DEVICE, HOST));
  // CHECK-NEXT: ferry: error: omp_target_memcpy: device 99 does not exist{{.*}}
  // CHECK-NEXT: no such device: refused, 0 changed
  attempt("no such device", omp_target_memcpy(block, host, 8, 0, 0, 99, HOST));
}

static void wrapping(void) {
  // CHECK-NEXT: ferry: error: omp_target_memcpy: destination: {{.*}} wrap around the address space
  // CHECK-NEXT: length wraps: refused, 0 changed
  attempt("length wraps", omp_target_memcpy(block, host, SIZE_MAX - 3, 8, 0, DEVICE, HOST));
  // The sum of this pointer and offset wraps around to the start of the block.
  // CHECK-NEXT: ferry: error: omp_target_memcpy: destination: {{.*}} wrap around the address space
  // CHECK-NEXT: offset wraps: refused, 0 changed
  attempt("offset wraps", omp_target_memcpy(block + 8, host, 8, SIZE_MAX - 7, 0, DEVICE, HOST));
}

int main(void) {
  memset(host, 'h', sizeof host);
  block = omp_target_alloc(100, DEVICE);
  omp_target_memset(block, 'd', 100, DEVICE);
  overruns();
  wrong_pointers();
  wrapping();

  // CHECK-NEXT: zero bytes: done, 0 changed
  attempt("zero bytes", omp_target_memcpy(block, host, 0, 100, 0, DEVICE, HOST));
  // CHECK-NEXT: the last byte: done, 1 changed
  attempt("the last byte", omp_target_memcpy(block, host, 1, 99, 0, DEVICE, HOST));
}
