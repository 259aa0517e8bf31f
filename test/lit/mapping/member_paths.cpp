// A directive may name members through pointers, elements and base classes, and need not name the pointers.
// RUN: %run
#include "expect.h"

struct Row {
  int count;
  int unnamed[6];
  int *values;
  int last;
};
struct Table {
  long key;
  Row *row;
};

static void pointers_not_named(Table *table) {
  Row *row = table->row;
#pragma omp target map(row->count, row->values[0 : 4])
  row->values[1] = row->count++;
  EXPECT(10 * row->values[1] + row->count, 12);

#pragma omp target map(table->row->values[0 : 4], table->row->count, table->row->last)
  table->row->values[2] = ++table->row->count + ++table->row->last;
  EXPECT(100 * row->values[2] + 10 * row->count + row->last, 936);

#pragma omp target enter data map(to : row->last, row->values[0 : 4])
  row->last = -1;
#pragma omp target
  row->values[3] = row->last;
#pragma omp target exit data map(from : row->last, row->values[0 : 4])
  EXPECT(row->values[3], 6);
}

static void members_of_pointees(Row *rows) {
#pragma omp target map(rows[1].count, rows[1].last)
  rows[1].count = rows[1].last = 7;
#pragma omp target map((*rows).count, (*rows).last)
  (*rows).count = (*rows).last = 8;
#pragma omp target update from((*rows).last, (*rows).count)
  EXPECT(rows[0].count + rows[0].last, 16);
  EXPECT(rows[1].count + rows[1].last, 14);
}

static void whole_and_parts_of_arrays() {
  int first[2] = {1, 2}, second[2] = {3, 4};
  struct Pair {
    int *rows[3];
    int widths[4];
  } pair{{first, second, nullptr}, {5, 6, 7, 8}};
  struct {
    int key;
    Pair pair;
  } outer{9, pair};
#pragma omp target map(to : pair) map(pair.rows[0][0 : 2], pair.rows[1][0 : 2], pair.widths[1 : 1])
  pair.widths[1] = pair.rows[0][1] = pair.rows[1][1] + pair.widths[3] + (pair.rows[2] == nullptr);
  EXPECT(first[1], 13);
  EXPECT(pair.widths[1], 13);
#pragma omp target map(to : outer.pair, outer.key) map(outer.pair.widths[1 : 2])
  outer.pair.widths[2] = outer.pair.widths[0] + outer.pair.widths[3] + outer.key;
  EXPECT(outer.pair.widths[2], 22);
}

struct Heir : Row {
  void keep_directions() {
#pragma omp target map(to : count) map(from : last)
    {
      last = count;
      count = 0;
    }
    EXPECT(10 * count + last, 55);
  }

  void ask_address(bool offloads) {
    const int *const on_host = values;
#pragma omp target data map(values[0 : 4]) use_device_ptr(values) if (offloads)
    EXPECT(values == (offloads ? omp_get_mapped_ptr(on_host, omp_get_default_device()) : on_host), 1);
  }
};

int main() {
  whole_and_parts_of_arrays();
  int values[4] = {};
  Row rows[2] = {{1, {}, values, 5}};
  Table table{0, rows};
  pointers_not_named(&table);
  members_of_pointees(rows);
  Heir heir{{5, {}, values, 1}};
  heir.keep_directions();
  heir.ask_address(opaque(1));
  heir.ask_address(opaque(0));
  return failures != 0;
}
