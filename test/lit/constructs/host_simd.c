// On the host, the iterations of a `simd` loop do not share an array that is reduced, private or a callee's.
// REQUIRES: cpu
// RUN: %run
#include "expect.h"

enum { count = 1000 };

static inline int pick(int i, int k) {
  int values[4] = {i, 2 * i, 3 * i, 4 * i};
  values[k & 3] += 1;
  return values[(k + i) & 3];
}

static void reduce(int n, int bins) {
  int histogram[4] = {0};
#pragma omp simd reduction(+ : histogram[ : bins])
  for (int i = 0; i < n; ++i)
    histogram[i * 7 % 3] += 1;
  EXPECT(histogram[0] + histogram[1] + histogram[2], n);
}

static void call(int n, int *results) {
#pragma omp simd
  for (int i = 0; i < n; ++i)
    results[i] = pick(i, i / 3);
  int wrong = 0;
  for (int i = 0; i < n; ++i)
    wrong += results[i] != ((i / 3 + i) % 4 + 1) * i + (i % 4 == 0);
  EXPECT(wrong, 0);
}

static void privatize(int n, int *results) {
  int work[4];
#pragma omp parallel for simd private(work)
  for (int i = 0; i < n; ++i) {
    work[0] = work[1] = work[2] = work[3] = i;
    work[i / 3 & 3] += 1;
    results[i] = work[(i / 3 + i) & 3];
  }
  int wrong = 0;
  for (int i = 0; i < n; ++i)
    wrong += results[i] != i + (i % 4 == 0);
  EXPECT(wrong, 0);
}

int main(int argc, char **argv) {
  static int results[count];
  reduce(count * argc, 4 * argc);
  call(count * argc, results);
  privatize(count * argc, results);
  return failures != 0;
}
