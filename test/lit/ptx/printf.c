// printf formats as CUDA's does, and the heap hands out what has been freed.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image -w %s -o %t
// RUN: env LIBOMPTARGET_HEAP_SIZE=16M %run 2>&1 | %check --strict-whitespace
#include "support.h"

int main(void) {
  int has_failed = 1, blocks = 0, reused = 0;
#pragma omp target map(has_failed)
  {
    char word[] = "local";
    // CHECK:[  -42|42   |+0042|0x2a|052|4294967295|x]
    printf("[%5d|%-5i|%+05d|%#x|%#o|%u|%c]\n", -42, 42, 42, 42, 42, -1, 'x');
    // CHECK-NEXT:[-5000000000|ffffffffff|-1|100%]
    printf("[%ld|%llx|%hd|100%%]\n", -5000000000, 0xffffffffffULL, 65535);
    // CHECK-NEXT:[3.142|1.000000e+10|0.0001|0x1.8p+0|inf]
    printf("[%.3f|%e|%g|%a|%f]\n", 3.14159, 1e10, 1e-4F, 1.5, 1 / 0.0);
    // CHECK-NEXT:[local|  lo|(null)|0x10]
    printf("[%s|%4.2s|%s|%p]\n", word, word, (char *)0, (void *)16);
    // CHECK-NEXT:[   7]
    has_failed = printf("[%*d]\n", 4, 7) < 0;
  }
  // CHECK-NEXT:has failed: 0
  printf("has failed: %d\n", has_failed);

#pragma omp target map(blocks, reused)
  {
    void *volatile kept[40];
    while (blocks < 40 && (kept[blocks] = malloc(1 << 20)) != NULL)
      ++blocks;
    for (int i = 0; i < blocks; ++i)
      free(kept[i]);
    reused = (kept[0] = malloc(4 << 20)) != NULL;
  }
  // CHECK-NEXT:the heap is bounded: 1, and is used again: 1
  printf("the heap is bounded: %d, and is used again: %d\n", blocks >= 8 && blocks <= 16, reused);
}
