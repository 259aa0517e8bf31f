// A program that has only clang's own description of its sections gets those that are certain, and the others
// are refused.
// REQUIRES: cpu
// BUILD: %cc-cpu-only --llvm-device-runtime %s -o %t
// RUN: %run
// RUN: %aborts step 2>&1 | %check --check-prefix=STEP
// RUN: %aborts member 2>&1 | %check --check-prefix=MEMBER
#include "expect.h"

int cells[12][8];
struct {
  int before, cells[4][4];
} holder;

static int take_sum(void) {
  int sum = 0;
  for (int i = 0; i < 96; ++i)
    sum += cells[i / 8][i % 8];
  memset(cells, 0, sizeof cells);
  return sum;
}

int main(int argc, char **argv) {
  const int two = opaque(2);
  for (int i = 0; i < 96; ++i)
    cells[i / 8][i % 8] = i;
#pragma omp target enter data map(to : cells, holder)
  take_sum();
#pragma omp target update from(cells[0 : 2 : 3][1 : 2 : 2])
  EXPECT(take_sum(), 1 + 3 + 25 + 27);
#pragma omp target update from(cells[4 : 2][1 : two])
  EXPECT(take_sum(), 33 + 34 + 41 + 42);
#pragma omp target update from(cells[2 : 2 : 2][1 : 2 : 3]) nowait
#pragma omp taskwait
  EXPECT(take_sum(), 17 + 20 + 33 + 36);

  // STEP: ferry: error: {{.*}}: the compiler does not say at which element to start 'cells[2:2:two][1:1]'
  // STEP-NEXT: help: compile its file with ferry-cc or ferry-c++ and Ferry's device runtime, or use omp_target_memcpy_rect
#pragma omp target update from(cells[2 : 2 : two][1 : 1]) if (argv[argc - 1][0] == 's')
  // MEMBER: ferry: error: {{.*}}: the compiler does not say where in its struct to find {{.*}}
#pragma omp target update from(holder.cells[0 : 2][1 : 1]) if (argv[argc - 1][0] == 'm')
  return failures != 0;
}
