// `atomic compare capture` gives 1 for a comparison that holds, also to a signed variable.
// RUN: %run
#include "expect.h"

#pragma omp begin declare target
static int claim(int *owner, int number) {
  int has_won = 0;
#pragma omp atomic compare capture
  {
    has_won = *owner == -1;
    if (has_won) {
      *owner = number;
    }
  }
  return has_won;
}
#pragma omp end declare target

int main(void) {
  int owner = -1, winners = 0;
#pragma omp target teams distribute parallel for map(owner) reduction(+ : winners)
  for (int i = 0; i < 200; ++i)
    winners += claim(&owner, i);
  EXPECT(winners, 1);
  owner = -1;
  EXPECT(claim(&owner, 5), 1);
  return failures != 0;
}
