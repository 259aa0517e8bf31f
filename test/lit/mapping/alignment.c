// Mapped storage keeps its host alignment, up to 256 bytes, however the pool has been cut up.
// RUN: %run 2>&1 | %check
#include "support.h"

static int offset_on_device(const void *host, int alignment) {
  return (uintptr_t)omp_get_mapped_ptr(host, DEVICE) % alignment;
}

int main(void) {
  static _Alignas(512) char bytes[4096];
  int misaligned = 0;
  for (int alignment = 2; alignment <= 256; alignment *= 2) {
    char *odd = bytes + 1, *block = bytes + 1024 + alignment, *other = bytes + 2048 + alignment;
#pragma omp target data map(odd[0 : 3], block[0 : 5], other[0 : 300])
    misaligned += offset_on_device(block, alignment) + offset_on_device(other, alignment);
  }
  // CHECK: sections off by 0
  printf("sections off by %d\n", misaligned);

  // The mapping starts at a member that is less aligned than a later one.
  struct {
    char skipped[3], first;
    double wide;
    _Alignas(256) int widest;
  } s = {{0}, 1, 2, 3};
#pragma omp target data map(s.first, s.wide, s.widest)
  // CHECK-NEXT: members off by 0 0
  printf("members off by %d %d\n", offset_on_device(&s.wide, 8), offset_on_device(&s.widest, 256));

  char small = 1;
  _Alignas(256) int wide = 2;
  uintptr_t address;
#pragma omp target map(small, wide) map(from : address)
  wide += small, address = (uintptr_t)&wide;
  // CHECK-NEXT: in a region: 3, off by 0
  printf("in a region: %d, off by %d\n", wide, (int)(address % 256));
}
