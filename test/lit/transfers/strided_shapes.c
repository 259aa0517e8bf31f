// The strided updates that programs write: halo columns, blocks, and rows behind a pointer.
// Clang 19 passes uninitialised pointers for a strided section of a struct member, so none is here.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { ROWS = 3000, COLUMNS = 500 };
static int field[ROWS][COLUMNS];

static void fill_and_enter(void) {
  for (int r = 0; r < ROWS; ++r)
    for (int c = 0; c < COLUMNS; ++c)
      field[r][c] = 1 + r * COLUMNS + c;
#pragma omp target enter data map(always, to : field)
  memset(field, 0, sizeof field);
}

static void report(const char *label) {
  int moved = 0, misplaced = 0, first = 0, last = 0;
  for (int i = 0; i < ROWS * COLUMNS; ++i) {
    int value = field[i / COLUMNS][i % COLUMNS];
    if (value == 0)
      continue;
    if (moved++ == 0)
      first = i;
    last = i;
    misplaced += value != 1 + i;
  }
  printf("%s: %d moved, [%d][%d] to [%d][%d], %d misplaced\n", label, moved, first / COLUMNS, first % COLUMNS,
         last / COLUMNS, last % COLUMNS, misplaced);
  memset(field, 0, sizeof field);
}

int main(void) {
  fill_and_enter();
#pragma omp target update from(field[0 : ROWS][COLUMNS - 1 : 1])
  // CHECK: column: 3000 moved, [0][499] to [2999][499], 0 misplaced
  report("column");

#pragma omp target update from(field[1 : ROWS - 2][1 : COLUMNS - 2])
  // CHECK-NEXT: interior: 1493004 moved, [1][1] to [2998][498], 0 misplaced
  report("interior");

#pragma omp target update from(field[0 : ROWS / 2 : 2][1 : COLUMNS / 2 : 2]) nowait
#pragma omp taskwait
  // CHECK-NEXT: deferred: 375000 moved, [0][1] to [2998][499], 0 misplaced
  report("deferred");

  int(*rows)[COLUMNS] = field;
#pragma omp target update from(rows[0 : 3 : 5][4 : 2 : 7])
  // CHECK-NEXT: pointer: 6 moved, [0][4] to [10][11], 0 misplaced
  report("pointer");

#pragma omp target update to(field[0 : ROWS][0 : COLUMNS - 1])
#pragma omp target update from(field)
  // CHECK-NEXT: all but a column cleared: 3000 moved, [0][499] to [2999][499], 0 misplaced
  report("all but a column cleared");
}
