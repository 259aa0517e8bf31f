#include "library.h"

int sum_up_to(int last) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= last; ++i)
    sum += i;
  return sum;
}
