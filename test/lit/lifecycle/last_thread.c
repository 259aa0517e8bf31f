// A process ends when the last of its own threads does.
// UNSUPPORTED: sanitizer
// RUN: %run | %check
#include "support.h"

#include <pthread.h>

static pthread_t main_thread;

static int offload(int x) {
#pragma omp target map(x) nowait
  ++x;
#pragma omp taskwait
  return x;
}

static void *outlive_main(void *unused) {
  pthread_join(main_thread, NULL);
  // CHECK: 2
  printf("%d\n", offload(1));
  return unused;
}

int main(void) {
  main_thread = pthread_self();
  offload(0);
  pthread_t other;
  pthread_create(&other, NULL, outlive_main, NULL);
  pthread_exit(NULL);
}
