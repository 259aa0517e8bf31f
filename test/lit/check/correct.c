// FERRY_CHECK finds nothing in correct programs, and leaves their results alone.
// RUN: env FERRY_CHECK=on %run %if sim && !remote %{exact%} 2>&1 | %check
#include "support.h"

enum { n = 64 };

struct Padded {
  char tag;
  double value;
  int count;
};

struct Aligned {
  _Alignas(32) double x;
  double y, z;
};

static void padding_and_pointers(void) {
  struct {
    double least, most, mean;
    int count;
  } totals;
  struct Aligned points[20];
  double values[n] = {0}, *begin = values, *end = values + n, *rows[4];
#pragma omp target map(from : totals, points) map(to : begin[0 : n]) map(alloc : rows)
  {
    totals.least = totals.most = totals.mean = totals.count = (int)(end != begin);
    for (int i = 0; i < 20; ++i)
      points[i].x = points[i].y = points[i].z = i;
    for (int i = 0; i < 4; ++i)
      rows[i] = begin + 16 * (i + 1);
  }
}

/// The host fills one half while the kernel works on the other.
static void unread_changes(void) {
  int halves[n] = {0}, first = 0;
#pragma omp target data map(to : halves)
  {
    halves[n - 1] = 1;
#pragma omp target map(from : first)
    first = halves[0];
#pragma omp target update to(halves[n - 1])
#pragma omp target map(from : first)
    first = halves[n - 1];
  }
}

/// Two variables of different sizes are associated with the same device memory.
static void shared_association(void) {
  int small[2] = {0}, large[4096] = {0};
  int *device = omp_target_alloc(sizeof large, DEVICE);
  omp_target_associate_ptr(small, device, sizeof small, 0, DEVICE);
  omp_target_associate_ptr(large, device, sizeof large, 0, DEVICE);
  small[1] = 1;
#pragma omp target update to(small)
  large[1] = 2;
#pragma omp target update to(large)
#pragma omp target map(alloc : large)
  large[4095] = large[1] + 1;
#pragma omp target update from(large)
#pragma omp target update from(small)
  // CHECK: shared: 2 3
  printf("shared: %d %d\n", small[1], large[4095]);
  omp_target_disassociate_ptr(large, DEVICE);
  omp_target_disassociate_ptr(small, DEVICE);
  omp_target_free(device, DEVICE);
}

int main(int argc, char **argv) {
  shared_association();
  padding_and_pointers();
  if (argc > 1)
    unread_changes();
  int a[n], scratch[n], grid[8][8] = {{0}}, sum = 0;
  for (int i = 0; i < n; ++i)
    a[i] = i;
#pragma omp target data map(a) map(alloc : scratch)
  {
#pragma omp target teams distribute parallel for nowait depend(out : scratch)
    for (int i = 0; i < n; ++i)
      scratch[i] = 2 * a[i];
#pragma omp target teams distribute parallel for depend(in : scratch)
    for (int i = 0; i < n; ++i)
      a[i] = scratch[i];
#pragma omp target update from(a[0 : 8])
    a[1] = 100;
#pragma omp target update to(a[1 : 1])
    a[2] = 200;
    upload(omp_get_mapped_ptr(&a[2], DEVICE), &a[2], sizeof(int));
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < n; ++i)
      sum += a[i];
  }
  // CHECK: 4326
  printf("%d\n", sum);

  struct Padded records[4];
#pragma omp target map(from : records)
  for (int i = 0; i < 4; ++i) {
    records[i].tag = 'x';
    records[i].value = i;
    records[i].count = i;
  }

  int *device = omp_target_alloc(sizeof(int), DEVICE);
#pragma omp target data map(to : grid)
  {
#pragma omp target is_device_ptr(device)
    for (int row = 0; row < 8; ++row)
      grid[row][2] = *device = row;
#pragma omp target update from(grid[0 : 8][2 : 1])
  }
  omp_target_free(device, DEVICE);
  // CHECK-NEXT: 3 7
  printf("%d %d\n", records[3].count, grid[7][2]);
  // CHECK-NEXT: ferry: check: 0 errors, 0 warnings in {{[0-9]+}} kernels and {{[0-9]+}} copies, {{.*}}
}
