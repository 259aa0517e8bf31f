// Critical regions, locks, single, sections, tasks and the allocation routines.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// BUILD: %cc --no-cpu-image -O0 %s -o %t.O0
// BUILD: %cc --no-cpu-image -O3 -fno-offload-lto %s -o %t.plain
// BUILD: %cc --no-cpu-image -O0 -fno-offload-lto %s -o %t.plain-O0
// RUN: %run 2>&1 | %check
// RUN: %run.O0 2>&1 | %check
// RUN: %run.plain 2>&1 | %check
// RUN: %run.plain-O0 2>&1 | %check
#include "support.h"

int main(void) {
  int counts[5] = {0};
  omp_lock_t lock;
  omp_nest_lock_t nest;
#pragma omp target data map(alloc : lock, nest) map(counts)
  {
#pragma omp target
    {
      omp_init_lock(&lock);
      omp_init_nest_lock(&nest);
    }
#pragma omp target teams distribute parallel for num_teams(4) num_threads(50)
    for (int i = 0; i < 400; ++i) {
#pragma omp critical
      ++counts[0];
      omp_set_lock(&lock);
      ++counts[1];
      omp_unset_lock(&lock);
      omp_set_nest_lock(&nest);
      counts[2] += omp_test_nest_lock(&nest);
      omp_unset_nest_lock(&nest);
      omp_unset_nest_lock(&nest);
    }
#pragma omp target parallel num_threads(70)
    {
#pragma omp single
      counts[3] += 1;
#pragma omp masked filter(69)
      counts[3] += 10;
#pragma omp sections reduction(+ : counts[4])
      {
        counts[4] += 3;
#pragma omp section
        counts[4] += 4;
      }
    }
  }
  // CHECK: exclusion: 400 400 800 11 7
  print_ints("exclusion", counts, COUNT(counts));

  int results[3] = {0};
#pragma omp target parallel num_threads(8) map(results)
#pragma omp single
  {
    int value = 1, total = 0;
#pragma omp task shared(value) depend(out : value)
    value += 2;
#pragma omp task shared(value) depend(inout : value)
    value *= 5;
#pragma omp taskwait
    results[0] = value;
#pragma omp taskloop grainsize(7) reduction(+ : total)
    for (int i = 0; i < 100; ++i)
      total += i;
    results[1] = total;
#pragma omp task final(1)
    results[2] = omp_in_final();
  }
  // CHECK-NEXT: tasks: 15 4950 1
  print_ints("tasks", results, COUNT(results));

  int good = 0;
#pragma omp target parallel num_threads(20) reduction(+ : good)
  {
    int *zeros = omp_aligned_calloc(512, 10, sizeof(int), omp_default_mem_alloc);
    good += (uintptr_t)zeros % 512 == 0 && zeros[9] == 0;
    zeros[3] = 7;
    int *grown = omp_realloc(zeros, 4000, omp_default_mem_alloc, omp_default_mem_alloc);
    good += grown[3] == 7;
    omp_free(grown, omp_default_mem_alloc);
  }
  // CHECK-NEXT: allocation: 40
  printf("allocation: %d\n", good);
}
