// Kernels use constructors and destructors that are defined outside their classes, without `declare target`.
// RUN: %run
#include "expect.h"

#include <complex>

struct Base {
  explicit Base(int *counter);
  ~Base();
  int *ends;
};
Base::Base(int *counter) : ends(counter) {}
Base::~Base() { ++*ends; }

template <class Number> struct Derived : Base {
  Derived(int *counter, Number first);
  ~Derived();
  Number value;
};
template <class Number> Derived<Number>::Derived(int *counter, Number first) : Base(counter), value(first) {}
template <class Number> Derived<Number>::~Derived() { *ends += 10; }

struct Narrowed {
  explicit Narrowed(double number);
  float value;
};
inline Narrowed::Narrowed(double number) : value(static_cast<float>(number)) {}

int main() {
  int ends = 0;
  float sum = 0;
  const std::complex<double> wide(1, opaque(2));
#pragma omp target map(ends, sum)
  {
    const Base base(&ends);
    const Derived<float> derived(&ends, 4);
    sum = derived.value + Narrowed(8).value + std::complex<float>(wide).imag();
  }
  EXPECT(ends, 12);
  EXPECT(sum, 14);
  return failures != 0;
}
