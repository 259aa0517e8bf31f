// Mappers call mappers, for embedded members and for arrays behind pointers.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int count, *values;
} Row;
#pragma omp declare mapper(Row row) map(row, row.values[0 : row.count])

typedef struct {
  Row weights;
  int height;
  Row *rows;
} Table;
#pragma omp declare mapper(Table table)                                                                      \
    map(table.weights, table.height, table.rows, table.rows[0 : table.height])

int main(void) {
  int cells[2][2][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, weights[2][2] = {{10, 100}, {-1, -2}};
  Row rows[2][2] = {{{2, cells[0][0]}, {2, cells[0][1]}}, {{2, cells[1][0]}, {2, cells[1][1]}}};
  Table tables[2] = {{{2, weights[0]}, 2, rows[0]}, {{2, weights[1]}, 2, rows[1]}};

  Table one = tables[0];
#pragma omp target map(one)
  one.rows[1].values[1] += one.weights.values[0];
  // CHECK: one table: 1 2 3 14 5 6 7 8
  print_ints("one table", (int *)cells, 8);

#pragma omp target enter data map(to : tables[0 : 2])
#pragma omp target map(tables[0 : 2])
  for (Table *table = tables; table < tables + 2; ++table)
    for (int r = 0; r < table->height; ++r)
      for (int c = 0; c < table->rows[r].count; ++c)
        table->rows[r].values[c] *= table->weights.values[c];
  // CHECK-NEXT: resident: 1 2 3 14 5 6 7 8
  print_ints("resident", (int *)cells, 8);
#pragma omp target exit data map(from : tables[0 : 2])
  // CHECK-NEXT: two tables: 10 200 30 1400 -5 -12 -7 -16
  print_ints("two tables", (int *)cells, 8);

  // CHECK-NEXT: host pointers: 1 1 1
  // CHECK-NEXT: present: 0 0 0 0
  printf("host pointers: %d %d %d\n", tables[1].rows == rows[1], rows[1][1].values == cells[1][1],
         tables[1].weights.values == weights[1]);
  printf("present: %d %d %d %d\n", is_present(tables), is_present(rows[1]), is_present(cells[1][1]),
         is_present(weights[1]));
}
