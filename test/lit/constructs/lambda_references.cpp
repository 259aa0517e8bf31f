// What a lambda captures by reference is mapped with it, also where the region cannot name it.
// RUN: %run
#include "expect.h"

template <class Body> static void for_all(int count, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i)
    body(i);
}

static void in_scope() {
  int mapped = 0, unmapped = 0, seen = 0;
  const auto add = [&] { ++mapped, ++unmapped; };
  const auto look = [&] { return mapped; };
#pragma omp target data map(mapped)
  {
#pragma omp target
    add();
    EXPECT(mapped, 0);
#pragma omp target map(seen)
    seen = look();
  }
  EXPECT(mapped, 1);
  EXPECT(unmapped, 1);
  EXPECT(seen, 1);
}

static void out_of_scope() {
  static const int table[] = {10, 20, 30};
  const auto &constant = table;
  double values[100], *pointer = values, factor = opaque(2);
  int last = 0;
  const auto scale = [&](int i) { return factor * i + constant[i % 3]; };
#pragma omp target data map(from : values)
  for_all(100, [&](int i) {
    pointer[i] = scale(i);
    if (i == 99)
      last = i;
  });
  for (int i = 0; i < 100; ++i)
    EXPECT(values[i], 2 * i + table[i % 3]);
  EXPECT(last, 99);
  EXPECT(pointer == values, true);
}

static void pointer_in_scope() {
  int values[4] = {}, *pointer = values;
  const auto set = [&](int i) { pointer[i] = i; };
#pragma omp target data map(values)
  {
#pragma omp target teams distribute parallel for nowait
    for (int i = 0; i < 4; ++i)
      set(i);
#pragma omp taskwait
  }
  EXPECT(values[3], 3);
}

int main() {
  in_scope(), out_of_scope(), pointer_in_scope();
  return failures != 0;
}
