// A kernel with far more parameters than fit in registers gets each in its place.
// RUN: %run 2>&1 | %check
#include "support.h"

#define EIGHT(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define FORTY(F) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3) EIGHT(F, 4) EIGHT(F, 5)
#define DECLARE(n) int scalar##n = n * argc, array##n[1] = {1000 * n};
#define ADD(n) array##n[0] += scalar##n;
#define COMPARE(n) right += array##n[0] == 1001 * n;

int main(int argc, char **argv) {
  int right = 0;
  FORTY(DECLARE)
#pragma omp target
  {
    FORTY(ADD);
  }
  FORTY(COMPARE)
  // CHECK: 40 right
  printf("%d right\n", right);
}
