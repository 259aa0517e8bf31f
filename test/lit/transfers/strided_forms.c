// However a strided section is written, the update moves the elements that it names.
// BUILD: %cc -g0 %s -o %t
// RUN: %run
// RUN: %aborts backwards 2>&1 | %check
#include "expect.h"

enum { count = 96 };

struct Holder {
  char before;
  int cells[12][8];
  int *pointer;
};
static struct Holder holder;
static int *const flat = &holder.cells[0][0];

/// The device has ones in all the cells, and the host zeros apart from those that have just come.
static void expect_cells(int line, int first, int rows, int row_step, int columns, int column_step) {
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      --flat[first + row * row_step + column * column_step];
  int wrong = 0;
  for (int i = 0; i < count; ++i)
    wrong += flat[i] != 0, flat[i] = 0;
  expect_equal(wrong, 0, "the number of wrong cells", line);
}
#define CELLS(...) expect_cells(__LINE__, __VA_ARGS__)

struct Vector {
  int *values, unmapped;
};
#pragma omp declare mapper(struct Vector vector) map(vector.values, vector.values[ : 2])

static void with_mapper(void) {
  int values[4][2] = {0};
  struct Vector vectors[4] = {{values[0], 0}, {values[1], 0}, {values[2], 0}, {values[3], 0}};
#pragma omp target data map(to : vectors)
  {
#pragma omp target
    for (int i = 0; i < 4; ++i)
      vectors[i].values[1] = 1;
#pragma omp target update from(vectors[1 : 2 : 2])
  }
  for (int i = 0; i < 4; ++i)
    EXPECT(values[i][1], i % 2);
}

int main(int argc, char **argv) {
  (void)argv;
  const int two = opaque(2), width = opaque(8);
  int(*rows)[8] = holder.cells, (*varying)[width] = holder.cells, next = 1, other = 0;
  struct Holder *through = &holder;
  holder.pointer = flat;
  for (int i = 0; i < count; ++i)
    flat[i] = 1;
#pragma omp target enter data map(to : holder, other)
  memset(flat, 0, sizeof holder.cells);

#pragma omp target update from(flat[1 : count / two - 1 : 2])
  CELLS(1, 1, 0, 47, 2);
#pragma omp target update from(rows[two > 0 ? 4 : 6 : 2][1 : 1])
  CELLS(33, 2, 8, 1, 0);
#pragma omp target update from(rows[2 : 2 : two][two : 3 : two])
  CELLS(18, 2, 16, 3, 2);
#pragma omp target update from(rows[3][two:two : 3], other)
  CELLS(26, 1, 0, 2, 3);
#pragma omp target update from(varying[next++ : 3 : 4][5])
  CELLS(13, 3, 32, 1, 0);
  EXPECT(next, 2);
#pragma omp target update from(holder.cells[7 : 3 : 2][ : : 3])
  CELLS(56, 3, 16, 3, 3);
#pragma omp target update from(through->cells[1 : 2][ : ]) if (two > 0)
  CELLS(8, 2, 8, 8, 1);
#pragma omp target update from(through->pointer[5 : 4 : 9]) nowait depend(out : other)
#pragma omp taskwait
  CELLS(5, 1, 0, 4, 9);
#pragma omp target update from(rows[ : two - 2 : 2][1 : 1])
  CELLS(0, 0, 0, 0, 0);
  with_mapper();

  // CHECK: ferry: error: target update: a section has a negative length or step
#pragma omp target update from(flat[9 : 2 : -two]) if (argc > 1)
  return failures != 0;
}
