// A reduction's variable may stay in host memory. It must still be mapped as OpenMP says.
// RUN: %run
#include "expect.h"

enum { count = 3000, total = count * (count - 1) / 2 };

static void add_to(long *sum) {
#pragma omp target teams distribute parallel for reduction(+ : sum[0 : 1]) map(sum[0 : 1])
  for (int i = 0; i < count; ++i)
    sum[0] += i;
}

static void keep_neighbours_and_initial_values(void) {
  long sums[3] = {1, 2, 3};
  add_to(&sums[1]);
  EXPECT(sums[0], 1);
  EXPECT(sums[1], total + 2);
  EXPECT(sums[2], 3);

  short largest = -7;
  double sum = 0.5;
  int squares[count];
#pragma omp target teams distribute parallel for reduction(max : largest) reduction(+ : sum)                 \
    map(from : squares)
  for (int i = 0; i < count; ++i) {
    largest = i > largest ? (short)i : largest;
    sum += i;
    squares[i] = i * i;
  }
  EXPECT(largest, count - 1);
  EXPECT(sum, total + 0.5);
  EXPECT(squares[count - 1], (count - 1) * (count - 1));
}

static void leave_present_variable_on_device(void) {
  long sum = 5;
#pragma omp target data map(sum)
  {
    sum = -1;
    add_to(&sum);
    EXPECT(sum, -1);
  }
  EXPECT(sum, total + 5);
  EXPECT(omp_target_is_present(&sum, omp_get_default_device()), 0);
}

static void download_only_on_request(void) {
  long sum = 5;
#pragma omp target teams map(to : sum) reduction(+ : sum)
#pragma omp distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; ++i)
    sum += i;
  EXPECT(sum, 5);
}

static void share_mapping_with_pointer(void) {
  long sum = 5;
  long seen = 0;
  const long *alias = &sum;
#pragma omp target teams distribute parallel for reduction(+ : sum, seen) map(to : alias[0 : 1])
  for (int i = 0; i < count; ++i) {
    sum += i;
    seen += i == 0 && alias != 0;
  }
  EXPECT(sum, total + 5);
  EXPECT(seen, 1);
}

static void chain_tasks(void) {
  enum { tasks = 40 };
  long sum = 0;
  for (int task = 0; task < tasks; ++task) {
#pragma omp target teams distribute parallel for reduction(+ : sum) nowait depend(inout : sum)
    for (int i = 0; i < count; ++i)
      sum += i;
  }
#pragma omp taskwait
  EXPECT(sum, (long)tasks * total);
}

int main(void) {
  keep_neighbours_and_initial_values();
  leave_present_variable_on_device();
  download_only_on_request();
  share_mapping_with_pointer();
  chain_tasks();
  return failures != 0;
}
