// Valid forms that clang alone gets wrong.
// RUN: %run
#include "expect.h"

// clang-tidy does not know the directive.
#ifdef __clang_analyzer__
#define TASK_GRAPH
#else
#define TASK_GRAPH _Pragma("omp taskgraph")
#endif

#pragma omp begin declare target indirect
template <int factor> int times(int value) { return factor * value; }
#pragma omp end declare target

[[gnu::noinline]] static int call(int (*function)(int)) {
  int result = 0;
#pragma omp target map(from : result)
  result = function(21);
  return result;
}

static void reduce_elements() {
  long sums[6] = {};
#pragma omp target teams distribute parallel for map(sums) reduction(+ : sums[1], sums[4])
  for (int i = 0; i < 500; ++i) {
    sums[1] += 1;
    sums[4] += 2;
  }
  EXPECT(sums[1], 500);
  EXPECT(sums[4], 1000);
}

static void run_on_host_in_a_team() {
  int counts[2] = {};
#pragma omp parallel for num_threads(2)
  for (int thread = 0; thread < 2; ++thread) {
    int count = 0;
#pragma omp target if (opaque(0)) map(count)
#pragma omp for
    for (int i = 0; i < 100; ++i)
      ++count;
    counts[thread] = count;
  }
  EXPECT(counts[0] + counts[1], 200);
}

struct Field {
  int *values;

  void add_one(int n) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; ++i)
      ++values[i];
  }
};

static void use_member_pointer() {
  int values[8] = {};
  Field field{values};
#pragma omp target data map(values)
  field.add_one(8);
  EXPECT(values[7], 1);
  EXPECT(field.values == values, true);
}

static void keep_subnormal_sums() {
  const float tiny = 0x1p-140F;
  float sum = 0;
#pragma omp target teams distribute parallel for map(sum)
  for (int i = 0; i < 256; ++i)
#pragma omp atomic
    sum += i % 2 == 0 ? tiny : 0;
  EXPECT(sum, 128 * tiny);
}

static void run_task_graph() {
  int count = 0;
  for (int round = 0; round < 3; ++round)
    TASK_GRAPH {
#pragma omp target nowait map(count)
      ++count;
    }
  EXPECT(count, 3);
}

int main() {
  EXPECT(call(&times<2>), 42);
  reduce_elements();
  run_on_host_in_a_team();
  use_member_pointer();
  keep_subnormal_sums();
  run_task_graph();
  return failures != 0;
}
