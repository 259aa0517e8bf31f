// A firstprivate copy holds the host's current value, is aligned, and never comes back.
// RUN: %run 2>&1 | %check
#include "support.h"

static void scalars(void) {
  signed char c = -3;
  short s = -300;
  long l = -(1L << 40);
  float f = 1.5f;
  double d = -2.25, seen[5];
#pragma omp target map(from : seen)
  seen[0] = c, seen[1] = s, seen[2] = l, seen[3] = f, seen[4] = d;
  // CHECK: scalars: -3 -300 -1099511627776 1.50 -2.25
  printf("scalars: %.0f %.0f %.0f %.2f %.2f\n", seen[0], seen[1], seen[2], seen[3], seen[4]);
}

static void small_and_large(void) {
  static int large[20000];
  char odd[3] = {1, 2, 3};
  struct {
    double d;
    char c;
  } record = {4, 5};
  for (int i = 0; i < COUNT(large); ++i)
    large[i] = i;
  long sum = 0;
#pragma omp target firstprivate(odd, large, record) map(tofrom : sum)
  {
    for (int i = 0; i < COUNT(large); ++i)
      sum += large[i], large[i] = -1;
    sum += odd[0] + odd[1] + odd[2] + (long)record.d + record.c;
    odd[0] = record.c = 0;
  }
  // CHECK-NEXT: aggregates: 199990015, host keeps 1 5 9, present 0
  printf("aggregates: %ld, host keeps %d %d %d, present %d\n", sum, odd[0], record.c, large[9],
         is_present(large));
}

static void aligned(void) {
  typedef struct {
    _Alignas(64) int value;
  } Line;
  char before[1] = {1}, between[5] = {2};
  Line first = {30}, second = {400};
  int sum;
  uintptr_t addresses[2];
#pragma omp target firstprivate(before, first, between, second) map(from : sum, addresses)
  {
    sum = before[0] + between[0] + first.value + second.value;
    addresses[0] = (uintptr_t)&first, addresses[1] = (uintptr_t)&second;
  }
  // CHECK-NEXT: aligned: 433, off by 0 0
  printf("aligned: %d, off by %d %d\n", sum, (int)(addresses[0] % 64), (int)(addresses[1] % 64));
}

static void also_mapped(void) {
  int a[2] = {1, 2}, seen;
#pragma omp target data map(to : a)
  {
    a[0] = 7;
#pragma omp target firstprivate(a) map(from : seen)
    seen = a[0], a[0] = 99;
    // CHECK-NEXT: also mapped: saw 7, device keeps 1
    printf("also mapped: saw %d, device keeps %d\n", seen, device_value(a));
  }
}

int main(void) {
  scalars();
  small_and_large();
  aligned();
  also_mapped();
}
