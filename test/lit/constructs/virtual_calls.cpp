// Virtual calls on mapped objects that the host has constructed.
// BUILD: %cxx %s -o %t
// BUILD: %cxx -O0 -fno-offload-lto %s -o %t.unoptimised
// UNSUPPORTED: remote && cpu
// RUN: %run
// RUN: %run.unoptimised
// RUN: %if gpu %{ %aborts host-only 2>&1 | %check %}
#include "expect.h"

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
  virtual int sides() const { return 0; }
};
struct Named {
  virtual ~Named() = default;
  virtual char initial() const { return '?'; }
  int padding = 0;
};
struct Square : Named, Shape {
  double side = 3;
  double area() const override { return side * side; }
  int sides() const override { return 4; }
  char initial() const override { return 'S'; }
};
template <int Factor> struct Scaled : Square {
  double area() const override { return Factor * Square::area(); }
};

struct Counted {
  int count = 7;
};
struct Left : virtual Counted {};
struct Right : virtual Counted {};
struct Both : Left, Right {};

#ifdef __OPTIMIZE__
/// It must not break the link, and cannot be called on the GPU.
struct FromEnvironment : Shape {
  double area() const override { return getenv("FERRY_NO_SUCH_AREA") != nullptr; }
};
#else
using FromEnvironment = Square;
#endif

template <class Object> static double measure(Object &object) {
  const Shape *shape = &object;
  int (Shape::*volatile sides)() const = &Shape::sides;
  double sum = 0;
#pragma omp target data map(to : object)
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 100; ++i)
    sum += shape->area() + shape->sides();
  return sum / 100 - (shape->*sides)();
}

int main(int argc, char ** /*argv*/) {
  Square square;
  Scaled<5> scaled;
  if (FromEnvironment other; argc > 1)
    return static_cast<int>(measure(other));
  // CHECK: ferry: error: {{.*}}virtual_calls.cpp:[[@LINE-9]]: it called a null pointer, or a virtual function that has no GPU code; {{.*}}
  EXPECT(measure(square), 9);
  EXPECT(measure(scaled), 45);

  Both both;
  const Named *named = &scaled;
  const Right *right = &both;
  char initial = 0;
  int count = 0;
  double own_area = 0;
#pragma omp target data map(to : scaled, both)
#pragma omp target map(initial, count, own_area)
  {
    initial = named->initial();
    count = right->count;
    const Scaled<2> own;
    const Shape *volatile shape = &own;
    own_area = shape->area();
  }
  EXPECT(initial, 'S');
  EXPECT(count, 7);
  EXPECT(own_area, 18);
  return failures != 0;
}
