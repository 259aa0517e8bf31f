// A kernel sees what an object holds on the device, however that has last changed.
// RUN: %run
#include "expect.h"

struct View {
  int *data;
  int length;
};

static int sum(View &view) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) map(alloc : view)
  for (int i = 0; i < view.length; ++i)
    total += view.data[i];
  return total;
}

/// The first launches teach the host what the object holds.
static void expect_sum(View &view, int wanted) {
  for (int launch = 0; launch < 4; ++launch)
    EXPECT(sum(view), wanted);
}

int main() {
  int numbers[100];
  for (int &number : numbers)
    number = 1;
  View view{numbers, 100};
#pragma omp target enter data map(to : view, view.data[0 : 100])
  expect_sum(view, 100);
  view.length = 90;
  expect_sum(view, 100);
#pragma omp target update to(view.length)
  expect_sum(view, 90);
#pragma omp target map(alloc : view)
  view.length = 80;
  expect_sum(view, 80);

  const int device = omp_get_default_device();
  const int shorter = 70;
  void *copy = omp_get_mapped_ptr(&view, device);
  omp_target_memcpy(copy, &shorter, sizeof shorter, offsetof(View, length), 0, device,
                    omp_get_initial_device());
  expect_sum(view, 70);
#pragma omp target is_device_ptr(copy)
  static_cast<View *>(copy)->length = 60;
  expect_sum(view, 60);
#pragma omp target exit data map(delete : view.data[0 : 100], view)
  return failures != 0;
}
