// A region gets the members that it needs of an object, also if it or its clauses name only others.
// RUN: %run
#include "expect.h"

struct Grid {
  int count = 4;
  int spacing = 2;
  int position(int i) const { return i * spacing; }
};

struct Field : Grid {
  int *cells = nullptr;
  int factors[3] = {0, 10, 100};
  int offset = 5;
  int calls = 0;

  int shifted(int i) const { return position(i) + offset; }
  void note_call() { ++calls; }
  void bump(int i) { cells[i] += offset; }

  void fill_through_alias() {
    int *alias = cells;
#pragma omp target teams distribute parallel for map(alias[0 : count])
    for (int i = 0; i < count; ++i)
      alias[i] = factors[1] * shifted(i);
  }

  void add_in_place() {
#pragma omp target map(cells[0 : count])
    {
      for (int i = 0; i < count; ++i)
        bump(i);
      note_call();
    }
  }

  int read_with_array_present() const {
    int result = 0;
#pragma omp target map(result)
    result = cells[1] + shifted(1);
    return result;
  }

  void enter() {
#pragma omp target enter data map(to : cells[0 : count])
  }
  void leave() {
#pragma omp target exit data map(release : cells[0 : count])
  }
};

struct Plain {
  int first = 1;
  int second = 2;
  int third = 3;
  static int sum(const Plain &all) { return all.first + all.third; }
  void combine() {
#pragma omp target
    second += sum(*this);
  }
};

struct Table {
  int *rows;
  struct {
    int low, high;
  } range;
  int scale, total;
  int scaled(int i) const { return scale * rows[i]; }
};

static void use_variables(Table &reference, Table *pointer) {
  int rows[3] = {1, 2, 3};
  Table table{rows, {1, 2}, 10, 0};
  reference = *pointer = table;
#pragma omp target teams distribute parallel for map(table.rows[0 : 3])
  for (int i = table.range.low; i <= table.range.high; ++i)
    table.rows[i] += table.scale;
  EXPECT(rows[0] + rows[2], 14);

#pragma omp target map(reference.rows[0 : 3])
  reference.total = reference.scaled(1);
  EXPECT(reference.total, 120);

#pragma omp target map(pointer->rows[0 : pointer->range.high])
  pointer->total = pointer->rows[1] + pointer->scale;
  EXPECT(pointer->total, 22);
  EXPECT(pointer->rows == rows, true);

#pragma omp target map(to : table.range.low) map(from : table.total)
  table.total = table.range.low + table.range.high;
  EXPECT(table.total, 3);

  Table tables[2] = {table, table};
  Table *list = tables;
  const int last = table.range.low;
  tables[last].scale = 3;
#pragma omp target map(tables[last].rows[0 : 3])
  tables[last].total = tables[last].scaled(0);
#pragma omp target map(list[last].rows[0 : 3])
  list[last].total += list[last].scaled(0);
  EXPECT(tables[last].total, 6);
#pragma omp target map((*pointer).rows[0 : 3])
  (*pointer).total = pointer->scaled(0);
  EXPECT(pointer->total, 10);

  // The device's copy stays the one in use.
#pragma omp target data map(to : table)
  {
    table.scale = 0;
#pragma omp target map(table.rows[0 : 3])
    table.rows[0] = table.scale;
  }
  EXPECT(rows[0], 10);
}

int main() {
  Table first, second;
  use_variables(first, &second);

  int cells[4] = {};
  Field field;
  field.cells = cells;
  field.fill_through_alias();
  EXPECT(cells[3], 110);
  field.offset = 6;
  field.add_in_place();
  EXPECT(cells[3], 116);
  EXPECT(field.calls, 1);
  EXPECT(field.cells == cells, true);

  field.enter();
  field.spacing = 3;
  EXPECT(field.read_with_array_present(), 76 + 9);
  field.leave();
  EXPECT(omp_target_is_present(&field, omp_get_default_device()), 0);

  Plain plain;
  plain.combine();
  EXPECT(plain.second, 6);
  return failures != 0;
}
