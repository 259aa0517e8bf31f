// Many threads allocate at once, and a block stays its owner's until another kernel frees it.
// RUN: %run
#include "expect.h"

enum { count = 3000, most_blocks = 20 };

int main(void) {
  static int *kept[count];
  int wrong = 0;
#pragma omp target data map(alloc : kept)
  for (int round = 0; round < 2; ++round) {
#pragma omp target teams distribute parallel for reduction(+ : wrong)
    for (int i = 0; i < count; ++i) {
      int *blocks[most_blocks];
      for (int k = 0; k <= i % most_blocks; ++k) {
        blocks[k] = malloc((1 + k) * sizeof(int));
        for (int j = 0; j <= k; ++j)
          blocks[k][j] = i;
      }
      kept[i] = blocks[0];
      for (int k = 1; k <= i % most_blocks; ++k) {
        wrong += blocks[k][0] != i || blocks[k][k] != i;
        free(blocks[k]);
      }
    }
#pragma omp target teams distribute parallel for reduction(+ : wrong)
    for (int i = 0; i < count; ++i) {
      wrong += *kept[count - 1 - i] != count - 1 - i;
      free(kept[count - 1 - i]);
    }
  }
  EXPECT(wrong, 0);
  return failures != 0;
}
