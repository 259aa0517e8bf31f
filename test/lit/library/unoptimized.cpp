// Kernels that the optimiser would have simplified also link without it.
// BUILD: %cxx -std=c++20 -O0 %s -o %t
// RUN: %run
#include "expect.h"

#include <complex>
#include <span>

constexpr float operator""_wp(long double number) { return static_cast<float>(number); }

template <class Number> Number halve(Number number) { return number * Number(0.5_wp); }

static float identity(float number = 0.5_wp) { return number; }

constexpr int weights[] = {1, 2};
struct Total {
  int value;
};
static void add(Total &total, const Total &part) { total.value += weights[part.value < 0] * part.value; }
#pragma omp declare reduction(add:Total : add(omp_out, omp_in)) initializer(omp_priv = Total{})

int main() {
  using namespace std::complex_literals;
  double halves = 0;
#pragma omp target map(halves)
  {
    const float half = 0.25_wp + identity() / 2;
    halves = half + halve(0.5) + (2.0i * 3.0i).real();
  }
  EXPECT(halves, -5.25);

  int numbers[] = {1, 2, 3, 4};
  Total total{};
#pragma omp target map(total)
  {
    const std::span<int> all(numbers, 4);
#pragma omp parallel for reduction(add : total)
    for (const int number : all)
      total.value += number;
  }
  EXPECT(total.value, 10);
  return failures != 0;
}
