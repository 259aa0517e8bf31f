// A kernel sees all of its inputs, and its outputs all return, when one construct mixes every size class.
// RUN: %run 2>&1 | %check
#include "support.h"

int main(void) {
  const int counts[] = {1, 1000, 70001, 1000003, 12000017};
  for (int c = 0; c < COUNT(counts); ++c) {
    int n = counts[c], step = 3, ends[2] = {0};
    int *in = malloc((n + 2) * sizeof(int)), *out = malloc((n + 2) * sizeof(int));
    for (int i = 0; i < n + 2; ++i)
      in[i] = i, out[i] = -1;
#pragma omp target teams distribute parallel for map(to : step, in[1 : n]) map(from : out[1 : n], ends)
    for (int i = 1; i <= n; ++i) {
      out[i] = in[i] + step;
      if (i == 1)
        ends[0] = in[i];
      if (i == n)
        ends[1] = in[i];
    }
    int wrong = out[0] != -1 || out[n + 1] != -1 || ends[0] != 1 || ends[1] != n;
    for (int i = 1; i <= n; ++i)
      wrong += out[i] != i + 3;
    printf("%d wrong\n", wrong);
    free(in);
    free(out);
  }
  // CHECK-COUNT-5: 0 wrong
}
