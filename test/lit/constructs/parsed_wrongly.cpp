// Valid code that clang's parser refuses, or reads differently for the host and a device.
// BUILD: %cxx %s -std=c++17 -Wall -Wshadow -Werror -o %t
// RUN: %run
#include "expect.h"

struct Extent {
  int rows;
  int columns;
};

struct Gas {
  int gamma = 2;
  static Gas make(int gamma) { return {gamma}; }
};

struct Counter {
  int value = 1;

  int increment_on_device() {
#pragma omp target data map(*this)
#pragma omp target
    ++value;
    return value;
  }
};

template <class Pair> int multiply(Pair pair) {
  const auto [first, second] = pair;
  int product = 0;
#pragma omp target map(from : product)
  product = first * second;
  return product;
}

static void use_bindings() {
  Extent extents[] = {{2, 3}, {4, 5}};
  int sum = 0;
  for (auto &[rows, columns] : extents)
    if (rows > 0)
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : sum)
      for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column)
          sum += 1;
    else
      sum = -1;
#pragma omp target map(sum)
  sum += 100;
  EXPECT(sum, 126);

  auto &[rows, columns] = extents[0];
#pragma omp target enter data map(to : sum)
#pragma omp target map(rows)
#pragma omp parallel num_threads(1)
  rows += columns;
#pragma omp target exit data map(release : sum)
  EXPECT(extents[0].rows, 5);
  EXPECT(multiply(extents[1]), 20);
}

static void use_member_of_result() {
  int gamma = opaque(7);
  int seen = 0;
#pragma omp target map(from : seen)
  seen = Gas::make(gamma).gamma;
  EXPECT(seen, 7);
}

static void choose_target_by_device() {
  int on_host = 1;
#pragma omp metadirective when(device = {kind(host)} : target map(from : on_host)) default(nothing)
  on_host = omp_is_initial_device();
  EXPECT(on_host, 0);
#pragma omp metadirective when(device = {kind(nohost)} : target map(from : on_host)) default(single)
  on_host = omp_is_initial_device();
  EXPECT(on_host, 1);
}

int main() {
  use_bindings();
  use_member_of_result();
  EXPECT(Counter().increment_on_device(), 2);
  choose_target_by_device();
  return failures != 0;
}
