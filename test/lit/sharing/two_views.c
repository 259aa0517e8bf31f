// One buffer that is open twice has two addresses, and a kernel must not take them for separate arrays.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: %run
#include "expect.h"

#include <ferry/ferry.h>
#include <unistd.h>

int main(void) {
  enum { count = 256 };
  char name[40];
  snprintf(name, sizeof name, "views-%d", getpid());
  ferry_buffer first, second;
  EXPECT(ferry_buffer_create(name, count * sizeof(int), DEVICE, &first), 0);
  EXPECT(ferry_buffer_open(name, 0, DEVICE, 1, &second), 0);
  int *written = ferry_buffer_pointer(first), *read = ferry_buffer_pointer(second), changes[count];
#pragma omp target teams distribute parallel for is_device_ptr(written, read) map(from : changes)
  for (int i = 0; i < count; ++i) {
    const int before = read[i];
    written[i] = before + i;
    changes[i] = read[i] - before;
  }
  for (int i = 0; i < count; ++i)
    EXPECT(changes[i], i);
  return failures != 0;
}
