// Two files launch their own kernels, and keep their own variables, though all the names are the same. A
// template that both instantiate alike is still one function.
// BUILD: %cxx %s -c -DPART=one -DVALUE=1 -o %t.1.o && %cxx %s -c -DPART=two -DVALUE=2 -o %t.2.o
// BUILD: %cxx %s %t.1.o %t.2.o -o %t
// RUN: %run
#include "expect.h"

struct Results {
  int functor, lambda, region, variable, linked, common;
};
Results one();
Results two();

#ifdef PART
template <class Body> int on_device(Body body) {
  int result = 0;
#pragma omp target map(from : result) firstprivate(body)
  result = body();
  return result;
}

struct Common {
  int operator()() const { return 7; }
};

namespace {
struct Step {
  int operator()() const { return VALUE; }
};
} // namespace

static int variable = 10 * VALUE;
#pragma omp declare target(variable)
static int linked = 100 * VALUE;
#pragma omp declare target link(linked)

static int helper() {
  return on_device([] { return VALUE; });
}

static void fill(Results &results) {
#pragma omp target map(results) map(to : linked)
  {
    results.region = VALUE;
    results.variable = variable;
    results.linked = linked;
  }
}

Results PART() {
  Results results{on_device(Step{}), helper(), 0, 0, 0, on_device(Common{})};
  fill(results);
  return results;
}
#else
int main() {
  for (int part = 1; part <= 2; ++part) {
    const Results results = part == 1 ? one() : two();
    EXPECT(results.functor, part);
    EXPECT(results.lambda, part);
    EXPECT(results.region, part);
    EXPECT(results.variable, 10 * part);
    EXPECT(results.linked, 100 * part);
    EXPECT(results.common, 7);
  }
  return failures != 0;
}
#endif
