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

struct Scaler {
  int factor = 3;
  int last = 0;
  int *kept = nullptr;

  void run() {
    int values[4] = {}, *pointer = values;
#pragma omp target data map(values)
    for_all(4, [this, pointer](int i) {
      pointer[i] = factor * i;
      if (i == 3)
        last = i;
    });
    EXPECT(values[3], 9);
    EXPECT(last, 3);

    // An object of which only a part is mapped keeps that mapping.
    kept = values;
#pragma omp target data map(factor, last, kept, kept[0 : 4])
    {
      factor = 0;
      for_all(4, [this](int i) { kept[i] += factor; });
    }
    EXPECT(values[3], 12);
  }
};

int main() {
  in_scope(), out_of_scope(), pointer_in_scope(), Scaler().run();
  return failures != 0;
}
