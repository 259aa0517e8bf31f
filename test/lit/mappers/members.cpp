// A value without a mapper of its own uses those of its members and bases, wherever they lie in it.
// RUN: %run
#include "expect.h"

static int *take_cells() {
  static int pool[1000][2];
  static int used = 0;
  int *cells = pool[used++];
  cells[0] = 1;
  cells[1] = 2;
  return cells;
}

struct Row {
  int count = 2;
  int *cells = take_cells();
};
#pragma omp declare mapper(Row row) map(row, row.cells[0 : row.count])

struct Plain {
  int scale = 3;
  Row row;
  int done = 0;
  int &cell() { return row.cells[1]; }
};

struct InArray {
  int scale = 3;
  Row rows[2][2];
  int done = 0;
  int &cell() { return rows[1][1].cells[1]; }
};

struct Padding {
  double unused[3];
};

struct InBase : Padding, Plain {
  int own = 0;
};

struct Deep {
  int scale = 3;
  struct {
    char tag;
    InBase items[2];
  } inner;
  int done = 0;
  int &cell() { return inner.items[1].cell(); }
};

struct Derived : Padding, Row {
  int scale = 3;
  int done = 0;
  int &cell() { return cells[1]; }
};

struct HoldsDerived {
  int scale = 3;
  Derived one;
  Derived two[2];
  int done = 0;
  int &cell() { return two[one.cells[0]].cell(); }
};

// The mapper names neither the array nor the base's member.
struct WithMapper : InBase {
  Row more[2];
  int &cell() { return more[row.cells[0]].cells[1]; }
};
#pragma omp declare mapper(WithMapper value) map(value)

template <class Value> void work_on(Value &value) {
  value.cell() *= value.scale;
  ++value.done;
}

template <class Value> void check_single() {
  Value value;
#pragma omp target map(value)
  work_on(value);
  EXPECT(value.cell(), 6);
#pragma omp target
  work_on(value);
  EXPECT(value.cell(), 18);
  EXPECT(value.done, 2);

#pragma omp target enter data map(to : value)
  value.cell() = 5;
#pragma omp target update to(value)
#pragma omp target
  work_on(value);
  EXPECT(value.cell(), 5);
#pragma omp target update from(value)
  EXPECT(value.cell(), 15);
#pragma omp target exit data map(release : value)
  EXPECT(omp_target_is_present(&value, omp_get_default_device()), 0);
  EXPECT(omp_target_is_present(&value.cell(), omp_get_default_device()), 0);
}

template <class Value> void check_elements() {
  Value values[3];
#pragma omp target map(values)
  for (Value &value : values)
    work_on(value);
  Value *start = values;
#pragma omp target data map(to : start[1 : 2])
  {
#pragma omp target
    work_on(start[2]);
    EXPECT(values[2].cell(), 6);
#pragma omp target update from(start[1 : 2])
  }
  EXPECT(values[0].cell(), 6);
  EXPECT(values[1].cell(), 6);
  EXPECT(values[2].cell(), 18);
  EXPECT(values[2].done, 2);
}

template <class Value> struct Owner {
  Value value;
  void run() {
#pragma omp target
    work_on(value);
  }
};

template <class Value> void check() {
  check_single<Value>();
  check_elements<Value>();
  Owner<Value> owner;
  owner.run();
  EXPECT(owner.value.cell(), 6);
}

int main() {
  check<Plain>();
  check<InArray>();
  check<InBase>();
  check<Deep>();
  check<Derived>();
  check<HoldsDerived>();
  check<WithMapper>();
  return failures != 0;
}
