// A kernel reads through one handle to a buffer what it has written through another. The buffer outlives
// either.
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
  EXPECT(ferry_buffer_close(first), 0);
  int last = 0;
#pragma omp target is_device_ptr(read) map(from : last)
  last = read[count - 1];
  EXPECT(last, count - 1);
  return failures != 0;
}
