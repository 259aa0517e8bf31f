// An object that Ferry's passes have not prepared, and LLVM's OpenMP optimiser has, links and runs. Those of
// releases with version 1 of the device runtime are such.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image --llvm-device-runtime -foffload-lto -nogpulib -c %s -o %t.o
// BUILD: %cc --no-cpu-image %t.o -o %t
// RUN: %run
#include "expect.h"

int main(void) {
  long sum = 0, rows[20], total = 0, in_task = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10000; ++i) sum += i;
#pragma omp target teams distribute map(from : rows) reduction(+ : total)
  for (int row = 0; row < 20; ++row) {
    long own = row;
#pragma omp parallel for reduction(+ : own) schedule(dynamic)
    for (int i = 0; i < 100; ++i) own += i;
    rows[row] = own;
    total += own;
  }
#pragma omp target map(in_task)
#pragma omp task shared(in_task)
#pragma omp parallel for reduction(+ : in_task)
  for (int i = 0; i < 100; ++i) in_task += i;
  EXPECT(sum, 49995000);
  EXPECT(rows[19], 4969);
  EXPECT(total, 20 * 4950 + 190);
  EXPECT(in_task, 4950);
  return failures != 0;
}
