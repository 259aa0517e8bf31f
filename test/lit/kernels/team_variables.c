// A team's threads share its variables, wherever those are kept and however its parallel regions are reached.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// BUILD: %cc --no-cpu-image -O0 -fno-offload-lto %s -o %t.unoptimised
// RUN: %run
// RUN: %run.unoptimised
#include "expect.h"

static void copy_of_reduction(int size) {
  int sum = 0;
#pragma omp target teams num_teams(3) thread_limit(size) reduction(+ : sum)
#pragma omp distribute parallel for
  for (int i = 0; i < 1000; ++i)
#pragma omp atomic
    ++sum;
  EXPECT(sum, 1000);
}

struct Row {
  long sum;
  char tag[5];
};

static void effects_happen_once(int size) {
  struct Row rows[7];
  int tickets = 0, values[7] = {0};
#pragma omp target teams distribute num_teams(2) thread_limit(size) map(rows, tickets, values)
  for (int row = 0; row < 7; ++row) {
    struct Row own = {0, "row"};
    int ticket;
#pragma omp atomic capture
    ticket = tickets++;
    const int before = values[row]++;
#pragma omp parallel for
    for (int i = 0; i < 50; ++i)
#pragma omp atomic
      own.sum += values[row] + before + (ticket >= 7);
    rows[row] = own;
  }
  for (int row = 0; row < 7; ++row)
    EXPECT(rows[row].sum, 50), EXPECT(strcmp(rows[row].tag, "row"), 0), EXPECT(values[row], 1);
  EXPECT(tickets, 7);
}

/// The first fits in shared memory only if the runtime takes less than 1 KiB, and the others do not fit at
/// all.
static void large_and_aligned(int size) {
  const int length = opaque(777);
  long sums[3] = {0}, misplaced = 0;
#pragma omp target teams distribute num_teams(2) thread_limit(size) map(sums) reduction(+ : misplaced)
  for (int team = 0; team < 3; ++team) {
    _Alignas(128) int tile[12000];
    _Alignas(64) double spilled[20000];
    short varying[length];
#pragma omp parallel for schedule(dynamic, 100) reduction(+ : misplaced)
    for (int i = 0; i < 20000; i += 10) {
      spilled[i] = team;
      if (i < 12000)
        tile[i] = i;
      if (i < length)
        varying[i] = 1;
      misplaced += (uintptr_t)tile % 128 + (uintptr_t)spilled % 64;
    }
    sums[team] = tile[11990] + (long)spilled[19990] + varying[770];
  }
  for (int team = 0; team < 3; ++team)
    EXPECT(sums[team], 11991 + team);
  EXPECT(misplaced, 0);
}

#pragma omp begin declare target
/// Recursion keeps the kernel from having the regions in itself, so its main thread hands them to workers.
static long descend(int depth, struct Row by_value) {
  _Alignas(32) int parts[9 + 60 * 3];
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < COUNT(parts); ++i)
    parts[i] = depth, sum += by_value.sum + (long)((uintptr_t)parts % 32);
  ++by_value.sum;
  return sum + (depth > 0 ? descend(depth - 1, by_value) : 0) + parts[depth];
}

static int fill_in_parallel(int *values, int count) {
  int threads = 0;
#pragma omp parallel for reduction(max : threads)
  for (int i = 0; i < count; ++i)
    values[i] = i, threads = omp_get_num_threads();
  return threads;
}

__attribute__((noinline)) static void add_atomically(int *place) {
#pragma omp atomic
  *place += 1;
}
#pragma omp end declare target

static void regions_in_functions(int size) {
  long sum = 0;
  int threads = 0, last = 0;
#pragma omp target teams num_teams(2) thread_limit(size) reduction(+ : sum)
  sum += descend(2, (struct Row){1, ""});
  EXPECT(sum, 2 * (189 * (1 + 2 + 3) + 3));
#pragma omp target thread_limit(size) map(threads, last)
  {
    int (*volatile fill)(int *, int) = fill_in_parallel;
    int values[100];
    threads = fill(values, 100);
    last = values[99];
  }
  EXPECT(threads, size);
  EXPECT(last, 99);
}

static void threads_own_variables(int size) {
  int wrong = 0;
#pragma omp target parallel num_threads(size) reduction(+ : wrong)
  {
    int own = 0, varying[1 + omp_get_thread_num() % 3];
    varying[0] = 0;
#pragma omp parallel for
    for (int i = 0; i < 3; ++i)
      add_atomically(&own), add_atomically(varying);
    wrong += own != 3 || varying[0] != 3;
  }
  EXPECT(wrong, 0);
}

static void with_allocators(int size) {
  int first = 23, wrong = 0;
#pragma omp target parallel num_threads(size) uses_allocators(omp_const_mem_alloc, omp_large_cap_mem_alloc)  \
    firstprivate(first) allocate(omp_const_mem_alloc : first) reduction(+ : wrong)
  {
    int own = omp_get_thread_num();
#pragma omp allocate(own) allocator(omp_large_cap_mem_alloc) align(64)
#pragma omp barrier
    wrong += first != 23 || own != omp_get_thread_num() || (uintptr_t)&own % 64 != 0;
  }
  EXPECT(wrong, 0);
}

static void control_variables(int size) {
  int after_region = 0, after_task = 0, in_task = 0, trips = 0;
#pragma omp target thread_limit(size + 4) map(after_region, after_task, in_task, trips)
  {
    omp_set_num_threads(4);
#pragma omp parallel
    omp_set_num_threads(2);
    after_region = omp_get_max_threads();
#pragma omp task shared(in_task)
    {
      int threads = 0;
      omp_set_num_threads(3);
#pragma omp parallel reduction(+ : threads)
      ++threads;
      in_task = threads;
    }
    after_task = omp_get_max_threads();
#pragma omp taskloop shared(trips)
    for (int i = 0; i < -size; ++i)
      ++trips;
  }
  EXPECT(after_region, 4);
  EXPECT(after_task, 4);
  EXPECT(in_task, 3);
  EXPECT(trips, 0);
}

int main(void) {
  FOR_TEAM_SIZES(size) {
    copy_of_reduction(size), effects_happen_once(size), large_and_aligned(size), regions_in_functions(size);
    threads_own_variables(size), with_allocators(size), control_variables(size);
  }
  return failures != 0;
}
