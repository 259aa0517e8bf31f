// The present table stays exact while thousands of neighbours come and go in random order.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { SLOTS = 3000, STEPS = 20000 };
static int slots[SLOTS][3], counts[SLOTS], uploaded[SLOTS];

int main(void) {
  int wrong = 0;
  for (int step = 1; step <= STEPS; ++step) {
    int s = random_below(SLOTS), *slot = slots[s];
    slot[2] = step;
    if (random_below(5) < 3) {
#pragma omp target enter data map(to : slot[0 : 3])
      if (counts[s]++ == 0)
        uploaded[s] = step;
    } else {
#pragma omp target exit data map(from : slot[0 : 3])
      wrong += slot[2] != (counts[s] == 1 ? uploaded[s] : step);
      if (counts[s] > 0)
        --counts[s];
    }
  }
  for (int s = 0; s < SLOTS; ++s)
    wrong += is_present(&slots[s][1]) != (counts[s] > 0);
  // CHECK: 0 wrong
  printf("%d wrong\n", wrong);
}
