// Each way of waiting covers the download of every deferred region, however many are in flight.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { REGIONS = 500, WIDTH = 64 };
static int rows[REGIONS][WIDTH];

static void start(int first, int count, int amount) {
  for (int r = first; r < first + count; ++r) {
    int *row = rows[r];
#pragma omp target map(row[0 : WIDTH]) nowait
    for (int i = 0; i < WIDTH; ++i)
      row[i] = amount + r;
  }
}

static void report(const char *label, int amount) {
  int wrong = 0;
  for (int r = 0; r < REGIONS; ++r)
    wrong += rows[r][0] != amount + r || rows[r][WIDTH - 1] != amount + r;
  printf("%s: %d wrong, present %d\n", label, wrong, is_present(rows));
}

int main(void) {
  start(0, REGIONS, 1000);
#pragma omp taskwait
  // CHECK: taskwait: 0 wrong, present 0
  report("taskwait", 1000);

#pragma omp taskgroup
  start(0, REGIONS, 2000);
  // CHECK-NEXT: taskgroup: 0 wrong, present 0
  report("taskgroup", 2000);

#pragma omp parallel for num_threads(4)
  for (int part = 0; part < 4; ++part)
    start(part * REGIONS / 4, REGIONS / 4, 3000);
  // CHECK-NEXT: barrier: 0 wrong, present 0
  report("barrier", 3000);
}
