// The functions of <complex.h> agree with the host's.
// RUN: %run
#include "expect.h"

#include <complex.h>

enum { functions = 19 };

#define COMPUTE(f, z, w)                                                                                     \
  {csqrt##f(z),  cexp##f(z),  clog##f(z),    csin##f(z),  ccos##f(z),  ctan##f(z),   csinh##f(z),            \
   ccosh##f(z),  ctanh##f(z), casin##f(z),   cacos##f(z), catan##f(z), casinh##f(z), cacosh##f(z),           \
   catanh##f(z), cproj##f(z), cpow##f(z, w), cabs##f(z),  carg##f(z)}

static void compute(double complex z, double complex *wide, float complex *narrow) {
  const double complex in_double[functions] = COMPUTE(, z, conj(z));
  const float complex in_float[functions] = COMPUTE(f, z, conjf(z));
  for (int i = 0; i < functions; ++i) {
    wide[i] = in_double[i];
    narrow[i] = in_float[i];
  }
}

int main(void) {
  const double complex points[] = {0.5 + 0.25 * I, -1.5 + 2 * I, -0.75 - 3 * I, 2 - 0.125 * I};
  for (int point = 0; point < 4; ++point) {
    const double complex z = points[point];
    double complex wide[2][functions];
    float complex narrow[2][functions];
    compute(z, wide[0], narrow[0]);
#pragma omp target map(from : wide[1], narrow[1])
    compute(z, wide[1], narrow[1]);
    for (int i = 0; i < functions; ++i) {
      EXPECT(cabs(wide[1][i] - wide[0][i]) <= 1e-14 * cabs(wide[0][i]), 1);
      EXPECT(cabsf(narrow[1][i] - narrow[0][i]) <= 1e-5 * cabsf(narrow[0][i]), 1);
    }
  }
  return failures != 0;
}
