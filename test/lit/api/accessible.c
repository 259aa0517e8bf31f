// A device's own memory is accessible to it, and not to the host.
// RUN: %run
#include "expect.h"

int main(void) {
  void *block = omp_target_alloc(64, DEVICE);
  EXPECT(omp_target_is_accessible(block, 64, DEVICE), 1);
  EXPECT(omp_target_is_accessible(block, 64, HOST), 0);
  EXPECT(omp_target_is_accessible(&failures, sizeof failures, HOST), 1);
  omp_target_free(block, DEVICE);
  return failures != 0;
}
