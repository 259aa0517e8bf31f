// What an object without LTO allocates on the GPU, one with LTO can free, and the other way round.
// REQUIRES: gpu
// BUILD: %cc %s -c -DLIBRARY -fno-offload-lto -o %t.o && %cc %s %t.o -o %t
// RUN: %run
#include "expect.h"

#pragma omp begin declare target
int *exchange(int *old);
#pragma omp end declare target

#ifdef LIBRARY
int *exchange(int *old) {
  int *made = malloc(sizeof *made);
  *made = *old + 1;
  free(old);
  return made;
}
#else
int main(void) {
  int result = 0;
#pragma omp target map(result)
  {
    int *block = malloc(sizeof *block);
    *block = 6;
    block = exchange(block);
    result = *block;
    free(block);
  }
  EXPECT(result, 7);
  return failures != 0;
}
#endif
