// Plain threads race to the first offload, and hand their mappings on to threads that start later.
// RUN: %run 2>&1 | %check
#include "support.h"

#include <pthread.h>

enum { THREADS = 8, WAVES = 12, N = 5000 };
static int rows[THREADS][N];

static void *enter(void *argument) {
  int *row = argument;
#pragma omp target enter data map(to : row[0 : N])
  return NULL;
}

static void *increment(void *argument) {
  int *row = argument;
#pragma omp target
  for (int i = 0; i < N; ++i)
    ++row[i];
  return NULL;
}

static void *leave(void *argument) {
  int *row = argument;
#pragma omp target exit data map(from : row[0 : N])
  return NULL;
}

static void run_wave(void *(*step)(void *)) {
  pthread_t threads[THREADS];
  for (int t = 0; t < THREADS; ++t)
    pthread_create(&threads[t], NULL, step, rows[t]);
  for (int t = 0; t < THREADS; ++t)
    pthread_join(threads[t], NULL);
}

int main(void) {
  for (int t = 0; t < THREADS; ++t)
    rows[t][N - 1] = 100 * t;
  run_wave(enter);
  for (int wave = 0; wave < WAVES; ++wave)
    run_wave(increment);
  // CHECK: resident: 700
  printf("resident: %d\n", rows[7][N - 1]);
  run_wave(leave);
  int last[THREADS];
  for (int t = 0; t < THREADS; ++t)
    last[t] = rows[t][N - 1];
  // CHECK-NEXT: back: 12 112 212 312 412 512 612 712
  print_ints("back", last, THREADS);
}
