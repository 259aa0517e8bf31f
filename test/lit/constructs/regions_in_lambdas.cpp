// A region in a lambda sees what the lambda has captured.
// RUN: %run
#include "expect.h"

static void add(int *values, int amount) {
#pragma omp target
  values[0] += amount;
}

template <class Body> static void call(Body body) { body(); }

struct Solver {
  int step = 1000;

  template <class Number> void run(Number *values, Number amount, Number &calls) {
    const int length = opaque(1);
    call([&] {
#pragma omp target data map(values[0 : length]) if (amount > 0)
      add(values, amount + step), ++calls;
    });
    EXPECT(values[0], 1001);

    call([=, twice = 2 * amount] {
#pragma omp target data map(values[0 : length])
#pragma omp target data use_device_ptr(values)
      {
#pragma omp target is_device_ptr(values)
        values[0] += twice + step;
      }
    });
    EXPECT(values[0], 2003);

    [&](int local) {
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target data map(values[0 : 1])
      call([&] {
#pragma omp target data map(values[0 : 1])
        add(values, local + amount), ++calls;
      });
    }(10);
    EXPECT(values[0], 2014);
  }
};

int main() {
  int value = 0, calls = 0;
  Solver().run(&value, 1, calls);
  EXPECT(calls, 2);

  int array[2] = {5, 6}, *pointer = array;
  [&] {
#pragma omp target data map(array)
    add(pointer + 1, array[0]);
  }();
  EXPECT(array[1], 11);

  const auto fill = [&](auto term) {
#pragma omp target teams distribute parallel for map(array)
    for (int i = 0; i < 2; ++i)
      array[i] += i * term;
#pragma omp barrier
  };
  fill(2.5);
  EXPECT(array[1], 13);
  [[maybe_unused]] const auto unused = [&](auto term) {
#pragma omp target parallel for
    for (int i = 0; i < 2; ++i)
      array[i] = term;
  };
  return failures != 0;
}
