// Copies above 4 GiB and loops above 2^32 iterations. With a number of GiB, it also fills that much of the
// device.
// REQUIRES: gpu
// RUN: %run 2>&1 | %check
#include "support.h"

static void fill_device(size_t wanted) {
  static void *blocks[1 << 16];
  for (int round = 0; round < 2; ++round) {
    size_t count = 0;
    for (size_t total = 0; total < wanted && count < COUNT(blocks); ++count) {
      size_t size = 1 + random_below((size_t)1 << (10 + random_below(21)));
      if (size > wanted - total)
        size = wanted - total;
      if ((blocks[count] = omp_target_alloc(size, DEVICE)) == NULL)
        exit(1);
      upload(blocks[count], &count, 1);
      total += size;
    }
    printf("filled with %zu blocks\n", count);
    while (count-- != 0) {
      unsigned char mark;
      download(&mark, blocks[count], 1);
      if (mark != (unsigned char)count)
        abort();
      omp_target_free(blocks[count], DEVICE);
    }
  }
}

int main(int argc, char **argv) {
  if (argc > 1)
    return fill_device((size_t)(atof(argv[1]) * (1 << 30))), 0;
  const size_t n = ((size_t)1 << 32) + 12345;
  unsigned char *bytes = calloc(n, 1);
  bytes[5] = 10, bytes[n - 1] = 20;
  size_t sum = 0;
#pragma omp target teams distribute parallel for map(bytes[0 : n]) reduction(+ : sum)
  for (size_t i = 0; i < n; ++i)
    sum += ++bytes[i];
  // CHECK: 4294979671 11 1 21
  printf("%zu %d %d %d\n", sum, bytes[5], bytes[(size_t)1 << 32], bytes[n - 1]);
}
