// A target task has the values that its firstprivate arrays and objects had when it was created.
// RUN: %run
#include "expect.h"

struct Pair {
  int first;
  int second;
};

static int results[4];
static char gate;

static void start(int task, const Pair &by_reference) {
  int weights[3] = {0, task, 0};
  const auto scale = [task](int value) { return value * task; };
#pragma omp target nowait firstprivate(weights, by_reference, scale) map(results[task : 1]) depend(in : gate)
  results[task] = weights[1] + scale(by_reference.second);
  weights[1] = -1;
}

int main() {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t all_created{};
#pragma omp task detach(all_created) depend(out : gate)
    {
    }
    for (int task = 0; task < 4; ++task)
      start(task, Pair{0, 10 + task});
    omp_fulfill_event(all_created);
#pragma omp taskwait
  }
  for (int task = 0; task < 4; ++task)
    EXPECT(results[task], task + task * (10 + task));
  return failures != 0;
}
