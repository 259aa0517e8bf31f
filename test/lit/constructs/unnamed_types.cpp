// Each lambda and unnamed class has its own kernel, in whatever order the host and the device first need
// them.
// RUN: %run
#include "expect.h"

template <class Body> int on_device(Body body) {
  int result = 0;
#pragma omp target map(from : result) firstprivate(body)
  result = body();
  return result;
}

template <class Body> __attribute__((noinline)) int on_host(Body body) { return body(); }

auto one = [] { return 1; };
auto two = [] { return 2; };
struct {
  int operator()() const { return 3; }
} three;
struct {
  int operator()() const { return 4; }
} four;

#define TWO_LAMBDAS(first, second)                                                                           \
  auto first = [] { return 5; };                                                                             \
  auto second = [] { return 6; }

int main() {
  EXPECT(on_host([] { return 0; }), 0);
  TWO_LAMBDAS(five, six);
  EXPECT(on_device(six), 6);
  EXPECT(on_device(five), 5);
  EXPECT(on_device(four), 4);
  EXPECT(on_device(three), 3);
  EXPECT(on_device(two), 2);
  EXPECT(on_device(one), 1);
  return failures != 0;
}
