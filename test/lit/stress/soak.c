// Many constructs and short-lived threads leave the heap as it was.
// The arguments are their numbers.
// UNSUPPORTED: sanitizer
// RUN: %run %if sim %{ 5000 %} %else %{ 20000 %} 200 2>&1 | %check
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
    // libomp's helper threads do not survive a thread's exit, so all `nowait` comes before the first.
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

static void run_constructs(long count) { work((void *)count); }

static void run_threads(long threads) {
  for (long started = 0; started < threads; started += 4) {
    pthread_t group[4];
    for (int i = 0; i < 4; ++i)
      pthread_create(&group[i], NULL, work, (void *)5);
    for (int i = 0; i < 4; ++i)
      pthread_join(group[i], NULL);
  }
}

static long heap_kib(void) { return (mallinfo2().uordblks + mallinfo2().hblkhd) / 1024; }

static long free_gpu_kib(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  size_t available = 0, total;
  if (driver != NULL)
    ((int (*)(size_t *, size_t *))dlsym(driver, "cuMemGetInfo_v2"))(&available, &total);
  return available / 1024;
}

// A lane that a busier moment adds is within the bound, and a lost entry for each construct is not.
static void soak(const char *what, void (*run)(long), long warm_up, long count) {
  run(warm_up);
  const long heap = heap_kib(), device = free_gpu_kib();
  run(count);
  const long growth = heap_kib() - heap;
  printf("%s %s: the heap grew by %ld KiB, and the GPU's use by %ld KiB\n", what,
         growth < 512 ? "flat" : "growing", growth, device - free_gpu_kib());
}

int main(int argc, char **argv) {
  // CHECK: constructs flat: {{.*}}
  soak("constructs", run_constructs, 10000, atol(argv[1]));
  // CHECK-NEXT: threads flat: {{.*}}
  soak("threads", run_threads, 100, atol(argv[2]));
}
