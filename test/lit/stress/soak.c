// Many constructs and short-lived threads leave the heap as it was.
// The arguments are their numbers.
// RUN: %run 20000 200 2>&1 | %check
#include "support.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>

static void *work(void *constructs) {
  static __thread int data[3000];
  int *const a = data;
  for (long done = 0; done < (long)constructs; done += 5) {
    const long n = 1 + done * 7 % COUNT(data);
#pragma omp target enter data map(to : a[0 : n])
#pragma omp target map(a[0 : n])
    ++a[0];
    // libomp itself crashes when threads that have used `nowait` exit.
    if ((long)constructs > 5) {
#pragma omp target update from(a[0 : 1]) nowait
#pragma omp taskwait
    }
#pragma omp target map(always, to : a[0 : n])
    ;
#pragma omp target exit data map(from : a[0 : n])
  }
  return NULL;
}

static void soak(long constructs, long threads) {
  work((void *)constructs);
  for (long started = 0; started < threads; started += 4) {
    pthread_t group[4];
    for (int i = 0; i < 4; ++i) pthread_create(&group[i], NULL, work, (void *)5);
    for (int i = 0; i < 4; ++i) pthread_join(group[i], NULL);
  }
}

static long heap_kib(void) { return (mallinfo2().uordblks + mallinfo2().hblkhd) / 1024; }

static long free_gpu_kib(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  size_t available = 0, total;
  if (driver != NULL) ((int (*)(size_t *, size_t *))dlsym(driver, "cuMemGetInfo_v2"))(&available, &total);
  return available / 1024;
}

int main(int argc, char **argv) {
  soak(10000, 100);
  const long heap = heap_kib(), device = free_gpu_kib();
  soak(atol(argv[1]), atol(argv[2]));
  // A lane that a busier moment adds is within this, and a lost entry for each construct is not.
  const long growth = heap_kib() - heap;
  // CHECK: flat: the heap grew by {{-?[0-9]+}} KiB, {{.*}}
  printf("%s: the heap grew by %ld KiB, and the GPU's use by %ld KiB\n", growth < 512 ? "flat" : "growing",
         growth, device - free_gpu_kib());
}
