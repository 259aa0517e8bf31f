// A kernel gets the right arguments when the device's branch of its region names them in another order than
// the host's, or names fewer.
// RUN: %run
#include "expect.h"

int main(void) {
  int first = opaque(1), second = opaque(20), of_host = opaque(300), length = opaque(2), result = 0;
  int cells[length];
  cells[1] = 4000;
#pragma omp target map(from : result)
  {
#ifdef __NVPTX__
    result = cells[1] + second - first;
#else
    result = of_host - of_host - first + second + cells[1];
#endif
  }
  EXPECT(result, 4019);

  result = 0;
#pragma omp target teams distribute parallel for reduction(+ : result) nowait
  for (int i = 0; i < length; ++i) {
#ifdef __NVPTX__
    result += second - first;
#else
    result += -first + second + of_host * 0;
#endif
  }
#pragma omp taskwait
  EXPECT(result, 38);
  return failures != 0;
}
