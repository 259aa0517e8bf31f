// Copies on both sides of every likely threshold, at odd offsets, move their bytes and no neighbour.
// RUN: %run 2>&1 | %check
#include "support.h"

void *llvm_omp_target_alloc_host(size_t size, int device);
void llvm_omp_target_free_host(void *pointer, int device);

enum { LARGEST = 100 << 20, MARGIN = 64, CAPACITY = LARGEST + 2 * MARGIN, UNTOUCHED = 0xee };

static unsigned char *first, *second;

static int margins_changed(const unsigned char *buffer, size_t offset, size_t size) {
  int changed = 0;
  for (size_t i = 0; i < offset; ++i)
    changed |= buffer[i] != UNTOUCHED;
  for (size_t i = offset + size; i < size + 2 * MARGIN; ++i)
    changed |= buffer[i] != UNTOUCHED;
  return changed;
}

// Sends the bytes up, across the device, and down again, each time to another offset.
static int round_trip_fails(const unsigned char *source, unsigned char *result, size_t size) {
  size_t span = size + 2 * MARGIN, offsets[4];
  for (int i = 0; i < 4; ++i)
    offsets[i] = random_below(MARGIN);
  omp_target_memset(second, UNTOUCHED, span, DEVICE);
  upload(first + offsets[1], source + offsets[0], size);
  int failed = omp_target_memcpy(second, first, size, offsets[2], offsets[1], DEVICE, DEVICE) != 0;

  download(result, second, span);
  failed |= margins_changed(result, offsets[2], size);

  memset(result, UNTOUCHED, span);
  download(result + offsets[3], second + offsets[2], size);
  failed |=
      margins_changed(result, offsets[3], size) || memcmp(result + offsets[3], source + offsets[0], size);
  if (failed)
    printf("%zu bytes went wrong\n", size);
  return failed;
}

static void sweep(const char *label, unsigned char *source, unsigned char *result) {
  for (size_t i = 0; i < CAPACITY / sizeof(uint64_t); ++i)
    ((uint64_t *)source)[i] = (i + 1) * 0x9e3779b97f4a7c15u;
  int failures = 0;
  for (size_t power = 2; power <= 16 << 20; power *= 2)
    for (size_t size = power - 1; size <= power + 1; ++size)
      failures += round_trip_fails(source, result, size);
  failures += round_trip_fails(source, result, LARGEST);
  printf("%s: %d failures\n", label, failures);
}

int main(void) {
  first = omp_target_alloc(CAPACITY, DEVICE), second = omp_target_alloc(CAPACITY, DEVICE);

  unsigned char *pageable = malloc(2 * CAPACITY);
  // CHECK: pageable: 0 failures
  sweep("pageable", pageable, pageable + CAPACITY);
  free(pageable);

  unsigned char *pinned = llvm_omp_target_alloc_host(2 * CAPACITY, DEVICE);
  // CHECK-NEXT: pinned: 0 failures
  sweep("pinned", pinned, pinned + CAPACITY);
  llvm_omp_target_free_host(pinned, DEVICE);
}
