// Valid programs that clang alone refuses, cannot link, or crashes on.
// RUN: %run
#include "expect.h"

int entered = 1;
int named = 2;
#pragma omp declare target enter(entered)
#pragma omp declare target to(named)

static void mixed_versions(void) {
  int sums[4] = {0};
#pragma omp target map(sums)
#pragma omp metadirective when(user = {condition(0)} : single) otherwise(parallel for)
  for (int i = 0; i < 4; ++i)
    sums[i] = entered + named + i;
  EXPECT(sums[3], 6);

  int place = -1;
#pragma omp target device(omp_initial_device) map(from : place)
  place = omp_get_device_num();
  EXPECT(place, omp_get_initial_device());
}

static void update_two_parts(int *row, int last) {
  struct Block {
    int width, height, depth;
  } blocks[2] = {{0}};
#pragma omp target data map(row[0 : 8], blocks)
  {
    for (int i = 0; i < 8; ++i)
      row[i] = i + 1;
    blocks[1] = (struct Block){3, 4, 5};
#pragma omp target update if (last > 0) to(present : row[0 : 2], row[last : 2]) from(row[3]) nowait
#pragma omp target update to(blocks[1].width, blocks[1].depth)
#pragma omp taskwait
    EXPECT(row[3], 0);
  }
  const int wanted[8] = {1, 2, 0, 0, 0, 0, 7, 8};
  for (int i = 0; i < 8; ++i)
    EXPECT(row[i], wanted[i]);
  EXPECT(100 * blocks[1].width + 10 * blocks[1].height + blocks[1].depth, 305);
}

int histogram[8];
int *bins = histogram;
int bin_count = 3;

static void reduce_globals(void) {
#pragma omp target teams distribute parallel for reduction(+ : histogram[2 : 3])
  for (int i = 0; i < 90; ++i)
    ++histogram[2 + i % 3];
#pragma omp target map(bins[0 : 3])
#pragma omp parallel for reduction(+ : bins[0 : bin_count])
  for (int i = 0; i < 30; ++i)
    ++bins[i % 3];
  const int wanted[8] = {10, 10, 40, 30, 30};
  for (int i = 0; i < 8; ++i)
    EXPECT(histogram[i], wanted[i]);
}

static void defer_with_private_vla(int size) {
  int scratch[size];
  int seen = 0;
  scratch[2] = 5;
#pragma omp target firstprivate(scratch) map(seen) nowait
  seen = scratch[2];
  scratch[2] = 6;
#pragma omp taskwait
  EXPECT(seen, 5);
}

static int count_calls(void) {
  static int calls;
  return ++calls;
}

int descend(int level) {
  if (level == 0) {
#pragma omp target map(level)
    level = descend(1) + count_calls() + count_calls();
  }
  return level + 1;
}

int main(void) {
  int row[8] = {0};
  mixed_versions();
  update_two_parts(row, 6);
  reduce_globals();
  defer_with_private_vla(opaque(3));
  EXPECT(descend(0), 6);
  return failures != 0;
}
