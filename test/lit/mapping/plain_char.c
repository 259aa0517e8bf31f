// A plain `char` has the host's signedness, which on Arm is unsigned.
// BUILD: %cc %s -o %t && %cc -funsigned-char %s -o %t.unsigned
// RUN: %run
// RUN: %run.unsigned
#include "expect.h"

#include <limits.h>

int main(void) {
  const char byte = (char)opaque(200);
  int widened = 0;
  int least = 1;
#pragma omp target map(from : widened, least)
  {
    widened = byte + 1;
    least = CHAR_MIN;
  }
  EXPECT(widened, byte + 1);
  EXPECT(least, CHAR_MIN);
  return failures != 0;
}
