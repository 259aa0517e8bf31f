// One source is built for two precisions, and both objects are in one program.
// BUILD: %cc %s -c -DREAL=float -DNAME=halve_floats -o %t.1.o && %cc %s -c -DREAL=double -DNAME=halve_doubles -o %t.2.o
// BUILD: %cc %s %t.1.o %t.2.o -o %t
// RUN: %run
#include "expect.h"

#ifdef REAL
static REAL halve(REAL *values, int count) {
  REAL sum = 0;
#pragma omp target teams distribute parallel for map(values[0 : count]) reduction(+ : sum)
  for (int i = 0; i < count; ++i) {
    values[i] /= 2;
    sum += values[i];
  }
  return sum;
}

REAL NAME(REAL *values, int count) { return halve(values, count); }
#else
float halve_floats(float *values, int count);
double halve_doubles(double *values, int count);

int main(void) {
  float floats[] = {1, 2, 3};
  double doubles[] = {4, 5, 6};
  EXPECT(halve_floats(floats, 3), 3);
  EXPECT(halve_doubles(doubles, 3), 7.5);
  EXPECT(floats[2], 1.5);
  EXPECT(doubles[2], 3);
  return failures != 0;
}
#endif
