// A `declare target` variable that is static or hidden is the device's own, like any other.
// A private copy of one is not.
// BUILD: %cc %s -o %t && %cc %s -fvisibility=hidden -o %t.hidden
// RUN: %run
// RUN: %run.hidden
#include "expect.h"

#pragma omp declare target
static int steps = 1;
static double table[4];
int level = 1;
int levels[20] = {1, 2};
static int read_steps(void) { return steps; }
#pragma omp end declare target

static void update_and_map(void) {
  int seen = 0;
  steps = 5;
  level = 3;
#pragma omp target update to(steps, level)
  steps = 6;
#pragma omp target map(from : seen)
  {
    seen = read_steps() * level;
    table[2] = 7;
  }
#pragma omp target update from(table[2 : 1])
  EXPECT(seen, 15);
  EXPECT(table[2], 7);

#pragma omp target map(always, to : steps) map(from : seen)
  seen = read_steps();
  EXPECT(seen, 6);
}

static void use_private_copies(void) {
  int seen = 0;
#pragma omp parallel private(level) firstprivate(levels) num_threads(1)
  {
    level = 40;
    levels[1] = 2000;
#pragma omp target map(from : seen)
    seen = level + levels[1];
  }
  EXPECT(seen, 2040);
  level = 50;
#pragma omp target map(from : seen)
  seen = level + levels[1];
  EXPECT(seen, 5);
}

int main(void) {
  update_and_map();
  use_private_copies();
  return failures != 0;
}
