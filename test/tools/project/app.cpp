#include "library.h"

#include <cstdio>
#include <omp.h>

int main() {
  double result = 0;
  bool on_host = true;
#pragma omp target map(from : result, on_host)
  {
    // Operator new makes the CPU image depend on the C++ library.
    const double *sides = new double[2]{5, 12};
    result = length(sides[0], sides[1]);
    delete[] sides;
    on_host = omp_is_initial_device() != 0;
  }
  std::printf("length %g, sum %d, on the %s\n", result, sum_up_to(100), on_host ? "host" : "device");
}
