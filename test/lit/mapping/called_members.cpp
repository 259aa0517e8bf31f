// A region that names some members of its object, and calls a member function that uses the others.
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

int main() {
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
