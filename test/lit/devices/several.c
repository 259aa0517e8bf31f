// Each device has its own memory, present table and globals.
// REQUIRES: cpu || sim
// RUN: env FERRY_CPU_DEVICES=3 %run 2>&1 | %check
#include "support.h"

// CHECK: 3 devices, host 3

int global = 100;
#pragma omp declare target to(global)

static void separate_state(void) {
  int x = 0, xs[3], globals[3];
  for (int d = 0; d < 3; ++d) {
    x = d;
#pragma omp target enter data map(to : x) device(d)
#pragma omp target map(x) device(d) nowait
    x += 10, global += x;
#pragma omp taskwait
  }
  for (int d = 0; d < 3; ++d) {
#pragma omp target exit data map(from : x) device(d)
#pragma omp target update from(global) device(d)
    xs[d] = x, globals[d] = global;
    if (d == 0)
      printf("present: %d %d\n", omp_target_is_present(&x, 0), omp_target_is_present(&x, 1));
  }
  // CHECK-NEXT: present: 0 1
  // CHECK-NEXT: mapped: 10 11 12
  // CHECK-NEXT: globals: 110 111 112
  print_ints("mapped", xs, 3);
  print_ints("globals", globals, 3);
}

static void copies_between_devices(void) {
  int values[4] = {1, 2, 3, 4}, *blocks[3];
  for (int d = 0; d < 3; ++d)
    blocks[d] = omp_target_alloc(sizeof values, d);
  omp_target_memcpy(blocks[0], values, sizeof values, 0, 0, 0, HOST);
  omp_target_memcpy(blocks[1], blocks[0], sizeof values, 0, 0, 1, 0);
  omp_target_memset(blocks[2], 0, sizeof values, 2);
  const size_t column[] = {2, 1}, left[] = {0, 0}, right[] = {0, 1}, extents[] = {2, 2};
  omp_target_memcpy_rect(blocks[2], blocks[1], sizeof(int), 2, column, left, right, extents, extents, 2, 1);
  omp_target_memcpy(values, blocks[2], sizeof values, 0, 0, HOST, 2);
  // CHECK-NEXT: passed along: 2 0 4 0
  print_ints("passed along", values, 4);

  // CHECK-NEXT: ferry: error: omp_target_memcpy: destination: {{0x[0-9a-f]+}} belongs to another device
  // CHECK-NEXT: another device's pointer: refused
  printf("another device's pointer: %s\n", outcome(omp_target_memcpy(blocks[0], values, 4, 0, 0, 1, HOST)));
  // CHECK-NEXT: ferry: error: omp_target_free: {{0x[0-9a-f]+}} belongs to device 0, not to device 1
  omp_target_free(blocks[0], 1);
  for (int d = 0; d < 3; ++d)
    omp_target_free(blocks[d], d);
}

int main(void) {
  printf("%d devices, host %d\n", omp_get_num_devices(), HOST);
  separate_state();
  copies_between_devices();
}
