// A bare kernel has no kernel environment and gets exactly the grid that it names.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// RUN: %run 2>&1 | %check
#include "support.h"

#include <ompx.h>

enum { BLOCKS = 5, THREADS = 200 };

int main(void) {
  int visits[BLOCKS * THREADS] = {0}, shape[2] = {0};
#pragma omp target teams ompx_bare num_teams(BLOCKS) thread_limit(THREADS) map(visits, shape)
  {
    int index = ompx_block_id_x() * ompx_block_dim_x() + ompx_thread_id_x();
    ++visits[index];
    if (index == 0)
      shape[0] = ompx_grid_dim_x(), shape[1] = ompx_block_dim_x();
  }
  int once = 0;
  for (int i = 0; i < COUNT(visits); ++i)
    once += visits[i] == 1;
  // CHECK: shape: 5 200
  // CHECK-NEXT: visited once: 1000
  print_ints("shape", shape, 2);
  printf("visited once: %d\n", once);
}
