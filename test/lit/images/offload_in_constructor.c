// A library's constructor offloads, under the loader's lock, while another thread does so for the first time.
// BUILD: %cc -DLIBRARY -shared -fPIC %s -o %t.so
// BUILD: %cc -rdynamic %s -o %t
// RUN: %run %t.so 2>&1 | %check
// CHECK: library 3, program 1
#include "support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#ifdef LIBRARY

extern int is_inside, result;

__attribute__((constructor)) static void offload(void) {
  __atomic_store_n(&is_inside, 1, __ATOMIC_RELEASE);
  // Long enough for the other thread to come as far as it can.
  usleep(100000);
  int x = 0;
#pragma omp target map(x)
  x = 1;
#pragma omp target map(x) nowait
  x += 2;
#pragma omp taskwait
  result = x;
}

#else

int is_inside, result;

static void *open_library(void *path) { return dlopen(path, RTLD_NOW); }

int main(int argc, char **argv) {
  // libomp's own start has the same hazard.
  omp_get_max_threads();
  pthread_t thread;
  pthread_create(&thread, NULL, open_library, argv[1]);
  while (!__atomic_load_n(&is_inside, __ATOMIC_ACQUIRE))
    usleep(1000);
  int x = 0;
#pragma omp target map(x)
  x = 1;
  pthread_join(thread, NULL);
  printf("library %d, program %d\n", result, x);
}

#endif
