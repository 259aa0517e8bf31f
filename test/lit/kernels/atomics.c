// Updates for which the compilers write a loop, and the GPU has one instruction.
// BUILD: %cc -fopenmp-version=51 %s -o %t
// RUN: %run
#include "expect.h"

#include <math.h>

#define REALS(type)                                                                                          \
  do {                                                                                                       \
    type largest = -INFINITY, least = INFINITY, rest = 0;                                                    \
    _Pragma("omp target teams distribute parallel for map(largest, least, rest)") for (int i = 0; i < 200;   \
                                                                                       ++i) {                \
      const type value = i == 77 ? (type)NAN : i + shift;                                                    \
      _Pragma("omp atomic compare") largest = value > largest ? value : largest;                             \
      _Pragma("omp atomic compare") least = value < least ? value : least;                                   \
      _Pragma("omp atomic") rest -= (type)i;                                                                 \
    }                                                                                                        \
    EXPECT(largest, 199 + shift);                                                                            \
    EXPECT(least, shift);                                                                                    \
    EXPECT(rest, -19900);                                                                                    \
  } while (0)

int main(void) {
  for (int shift = -300; shift <= 100; shift += 200) {
    REALS(float);
    REALS(double);
  }

  long sum = 0, tickets = 0;
  double real_sum = 0;
#pragma omp target teams distribute parallel for map(sum, real_sum) reduction(+ : tickets)
  for (int i = 0; i < 200; ++i) {
    long ticket = 0;
#pragma omp atomic capture
    ticket = sum += (short)opaque(1);
    tickets += ticket;
#pragma omp atomic
    real_sum += (float)i;
  }
  EXPECT(tickets, 20100);
  EXPECT(real_sum, 19900);
  return failures != 0;
}
