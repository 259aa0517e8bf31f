// A launch takes a kernel's specialized version only where its assumptions hold.
// REQUIRES: gpu
// UNSUPPORTED: unoptimized
// RUN: env LIBOMPTARGET_INFO=16 %run 2>&1 | grep -e launching -e '^line' | %check
// RUN: env LIBOMPTARGET_INFO=16 FERRY_SPECIALIZE=off %run 2>&1 | grep -e launching -e '^line' | %check --check-prefix=OFF
// OFF-COUNT-7: {{.*}} registers each
#include "expect.h"

enum { count = 1000, length = 4 * count + 4 };

#define UPDATE                                                                                               \
  for (int i = 0; i < n; ++i) {                                                                              \
    to[4 * i] = i;                                                                                           \
    to[4 * i + 1] = from[4 * i] + from[4 * i + 1];                                                           \
  }

static void update(int n, int *to, const int *from) {
#pragma omp target teams distribute parallel for
  UPDATE
}

static void update_on_host(int n, int *to, const int *from) { UPDATE }

static int arrays[2][length], wanted[2][length];

/// The second array is a mapping of its own, or part of the first one's.
static void compare(int source, int offset, int is_one_mapping) {
  for (int i = 0; i < 2 * length; ++i)
    wanted[i % 2][i / 2] = arrays[i % 2][i / 2] = i % 7;
  update_on_host(count, wanted[0] + offset, wanted[source] + offset);
  int *first = arrays[0], *second = arrays[1];
#pragma omp target data map(first[0 : is_one_mapping ? 2 * length : length])
#pragma omp target data map(second[0 : length])
  update(count, first + offset, (source == 0 ? first : second) + offset);
  for (int i = 0; i < length; ++i)
    EXPECT(arrays[0][i], wanted[0][i]);
}

static void count_in_teams(int teams) {
  int *sums = arrays[0];
#pragma omp target teams distribute parallel for num_teams(teams) map(from : sums[0 : count])
  for (int i = 0; i < count; ++i) {
    sums[i] = 0;
    for (int term = 1; term <= i; term += term)
      sums[i] += i & term;
  }
  for (int i = 0; i < count; ++i)
    EXPECT(sums[i], i);
}

static void count_to_top(unsigned long first, unsigned long end) {
  unsigned long largest = 0;
#pragma omp target teams distribute parallel for reduction(max : largest)
  for (unsigned long i = first; i < end; ++i)
    largest = i > largest ? i : largest;
  EXPECT(largest, end - 1);
}

int main(void) {
  // CHECK: {{.*}}, specialized
  compare(1, 0, 0);
  // CHECK-NEXT: {{.*}} registers each
  compare(0, 0, 0);
  // CHECK-NEXT: {{.*}} registers each
  compare(1, 1, 0);
  // CHECK-NEXT: {{.*}} registers each
  compare(1, 0, 1);
  // CHECK-NEXT: {{.*}}, specialized
  count_in_teams(opaque(count));
  // CHECK-NEXT: {{.*}} registers each
  count_in_teams(opaque(1));
  // CHECK-NEXT: {{.*}}, specialized
  count_to_top(-1UL - opaque(count), -1UL);
  return failures != 0;
}
