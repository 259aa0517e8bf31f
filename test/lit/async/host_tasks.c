// Target tasks among host tasks, in each kind of parent. With cancellation on they take the general path, as
// those of plain clang do.
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run 2>&1 | %check
// RUN: env OMP_CANCELLATION=true %run general 2>&1 | %check
// RUN: env OMP_CANCELLATION=true LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run general 2>&1 | %check
// CHECK: 0 failures
#include "gate.h"

#define TAKE_A_WHILE                                                                                         \
  for (volatile int turn = 0; turn < 100000; ++turn)                                                         \
  continue

static int target_then_host(void) {
  int x = 0, seen = -1;
#pragma omp target map(x) nowait depend(out : x)
  {
    TAKE_A_WHILE;
    x = 1;
  }
#pragma omp task depend(in : x) shared(x, seen)
  seen = x;
#pragma omp taskwait
  return seen;
}

static void where_libomp_runs_tasks_at_once(void) {
  EXPECT(target_then_host(), 1);
#pragma omp parallel num_threads(1)
  EXPECT(target_then_host(), 1);
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task final(1)
    EXPECT(target_then_host(), 1);
#pragma omp taskwait
#pragma omp parallel num_threads(1)
    EXPECT(target_then_host(), 1);
  }
}

// The first task waits for an event that comes only after the region, so it must never run on top of the
// region's.
static void task_that_waits_for_the_region(void) {
  int x = 0, has_event = 0, may_join = 0, *gate = pinned_ints(1);
  omp_event_handle_t event;
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() != 0) {
    for (const double until = omp_get_wtime() + 0.05; omp_get_wtime() < until;)
      sched_yield();
    while (!__atomic_load_n(&may_join, __ATOMIC_ACQUIRE))
      sched_yield();
    open_gate(gate);
  } else {
#pragma omp task
    {
      omp_event_handle_t own;
#pragma omp task detach(own)
      ;
      event = own;
      __atomic_store_n(&has_event, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
    }
#pragma omp target map(x) is_device_ptr(gate) nowait depend(out : x)
    {
      PASS_GATE(gate);
      x = 1;
    }
#pragma omp task depend(in : x)
    {
      while (!__atomic_load_n(&has_event, __ATOMIC_ACQUIRE))
        sched_yield();
      omp_fulfill_event(event);
    }
    __atomic_store_n(&may_join, 1, __ATOMIC_RELEASE);
  }
  EXPECT(x, 1);
}

static void barrier_covers_a_grandchild(int threads) {
  int x = 0;
#pragma omp parallel num_threads(threads)
  {
#pragma omp masked
#pragma omp task shared(x)
#pragma omp target map(x) nowait
    {
      TAKE_A_WHILE;
      x = 1;
    }
#pragma omp barrier
#pragma omp masked
    EXPECT(x, 1);
  }
}

static void every_kind_of_dependence(void) {
  int parts[4] = {0}, sum = 0;
#pragma omp target data map(parts)
#pragma omp taskgroup
  {
    for (int part = 0; part < 4; ++part) {
#pragma omp target nowait depend(inoutset : parts)
      parts[part] = part + 1;
    }
    for (int part = 1; part < 4; ++part) {
#pragma omp target nowait depend(mutexinoutset : parts)
      parts[0] += parts[part];
    }
#pragma omp target update from(parts) nowait depend(in : parts) depend(out : parts, sum)
#pragma omp task depend(mutexinoutset : sum) shared(sum, parts)
    sum = parts[0];
#pragma omp target map(sum) nowait depend(inout : omp_all_memory)
    sum *= 2;
#pragma omp target map(sum) nowait depend(iterator(i = 0 : 4), in : parts[i])
    sum += 1;
  }
  EXPECT(sum, 21);
}

// Past the point at which libomp is made to forget an address's earlier tasks.
static void long_chain(int steps) {
  int count = 0, seen = 0;
#pragma omp target data map(count)
  {
    for (int step = 0; step < steps; ++step) {
#pragma omp target map(count) nowait depend(inout : count)
      ++count;
    }
#pragma omp target update from(count) nowait depend(inout : count)
#pragma omp task depend(in : count) shared(count, seen)
    seen = count;
#pragma omp taskwait depend(inout : count)
  }
  EXPECT(seen, steps);
}

int main(int argc, char **argv) {
  where_libomp_runs_tasks_at_once();
  task_that_waits_for_the_region();
  if (argc == 1)
    barrier_covers_a_grandchild(1), barrier_covers_a_grandchild(2);
  every_kind_of_dependence();
  long_chain(argc == 1 ? 4500 : 100);
  printf("%d failures\n", failures);
}
