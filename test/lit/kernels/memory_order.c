// Two litmus tests between teams: a message that is passed by release and acquire, and sequentially
// consistent stores that must not both stay buffered. Neither side waits, so the teams may run in any order.
// RUN: %run
#include "expect.h"

enum { pairs = 64, trials = 256 };

static struct {
  int message, flag, stores[2], seen[2], is_stale;
} cells[pairs][trials];

int main(void) {
  for (int round = 0; round < 4; ++round) {
    memset(cells, 0, sizeof cells);
#pragma omp target teams distribute parallel for collapse(2) num_teams(2 * pairs)                            \
    dist_schedule(static, trials)
    for (int team = 0; team < 2 * pairs; ++team)
      for (int trial = 0; trial < trials; ++trial) {
        __auto_type cell = &cells[team / 2][trial];
        const int side = team % 2;
        if (side == 0) {
          __atomic_store_n(&cell->message, 1, __ATOMIC_RELAXED);
          __atomic_exchange_n(&cell->flag, 1, __ATOMIC_RELEASE);
        } else if (__atomic_fetch_add(&cell->flag, 0, __ATOMIC_ACQUIRE) == 1) {
          cell->is_stale = cell->message != 1;
        }
        __atomic_store_n(&cell->stores[side], 1, __ATOMIC_SEQ_CST);
        cell->seen[side] = __atomic_load_n(&cell->stores[1 - side], __ATOMIC_SEQ_CST);
      }
    for (int pair = 0; pair < pairs; ++pair)
      for (int trial = 0; trial < trials; ++trial) {
        EXPECT(cells[pair][trial].is_stale, 0);
        EXPECT(cells[pair][trial].seen[0] | cells[pair][trial].seen[1], 1);
      }
  }
  return failures != 0;
}
