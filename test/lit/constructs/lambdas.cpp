// A lambda's captured references and its `this` lead to device memory inside a region.
// RUN: %run 2>&1 | %check
#include "support.h"

template <typename Body> void for_each_index(int count, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i)
    body(i);
}

struct Scaler {
  int factor = 3, values[3] = {1, 2, 3};

  void scale() {
    for_each_index(3, [this](int i) { values[i] *= factor; });
  }
};

int main() {
  int a[3] = {1, 2, 3}, step = 10;
  auto by_reference = [&](int i) { a[i] += step; };
#pragma omp target data map(tofrom : a) map(to : step)
  {
    step = 500;
    for_each_index(3, by_reference);
    // CHECK: host meanwhile: 1 2 3
    print_ints("host meanwhile", a, 3);
  }
  // CHECK-NEXT: by reference: 11 12 13
  print_ints("by reference", a, 3);

  by_reference(0);
  // CHECK-NEXT: still usable on the host: 511 12 13
  print_ints("still usable on the host", a, 3);

  int *p = a;
#pragma omp target data map(tofrom : p[0 : 3])
  for_each_index(3, [=](int i) { p[i] = step + i; });
  // CHECK-NEXT: by value: 500 501 502
  print_ints("by value", a, 3);

  Scaler scaler;
#pragma omp target data map(tofrom : scaler)
  {
    scaler.factor = 0;
    scaler.scale();
  }
  // CHECK-NEXT: this: 3 6 9
  print_ints("this", scaler.values, 3);
}
