// On the simulator, the checker finds host code that touches device memory, or reads what only the device has
// changed.
// REQUIRES: sim
// BUILD: %cc --no-cpu-image -g %s -o %t
// DEFINE: %{checked} = env FERRY_CHECK=on %exits
// UNSUPPORTED: remote
// RUN: %{checked} 1 %run device 2>&1 | %check --check-prefixes=DEVICE,ONE
// RUN: %{checked} 1 %run stale 2>&1 | %check --check-prefixes=STALE,ONE
// RUN: %{checked} 1 %run output 2>&1 | %check --check-prefixes=OUTPUT,ONE
// RUN: %{checked} 0 %run correct 2>&1 | %check --check-prefixes=CORRECT
// RUN: %{checked} 42 %run handler 2>&1 | %check --check-prefixes=HANDLER
#include "support.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

enum { N = 100000 };
static struct {
  int kept, changed;
} *cells;

static void change_on_device(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i)
    ++cells[i].changed;
}

static void device(void) {
  char *memory = omp_target_alloc(80, DEVICE);
  volatile size_t size = 8;
  // DEVICE: ferry: error: {{.*}}host_accesses.c:[[@LINE+2]]: the host wrote device memory
  // DEVICE-NEXT: note: 0x{{.*}} is at offset 16 of 80 bytes at 0x{{.*}}, allocated by {{.*}}
  memset(memory + 16, 1, size);
  printf("ferry: it went on\n");
}

static void stale(void) {
#pragma omp target data map(cells[0 : N])
  for (int step = 0; step < 3; ++step) {
    change_on_device();
    // STALE: ferry: error: {{.*}}host_accesses.c:[[@LINE+4]]: the host read 'cells[0:N]', which only the device has changed
    // STALE-NEXT: note: at offset 400004 of 'cells[0:N]' (800000 bytes at {{.*}}), mapped at {{.*}}
    // STALE-NEXT: note: the kernel is at {{.*}}host_accesses.c:25
    // STALE-COUNT-3: 0
    printf("%d\n", cells[N / 2].changed);
  }
}

// The system would refuse a watched buffer, so the call must still work.
static void output(void) {
#pragma omp target data map(cells[0 : N])
  {
    change_on_device();
    // OUTPUT: ferry: error: {{.*}}host_accesses.c:[[@LINE+2]]: the host read 'cells[0:N]', which only the device has changed
    // OUTPUT: 100000
    printf("%zu\n", fwrite(cells, sizeof *cells, N, tmpfile()));
  }
}

static void correct(void) {
  long sum = 0;
#pragma omp target data map(cells[0 : N])
  {
    change_on_device();
    for (int i = 0; i < N; ++i)
      sum += cells[i].kept;
    change_on_device();
#pragma omp target update from(cells[1000 : 9000])
    for (int i = 1000; i < 10000; ++i)
      sum += cells[i].changed;
    download(&cells[20000], omp_get_mapped_ptr(&cells[20000], DEVICE), 5000 * sizeof *cells);
    for (int i = 20000; i < 25000; ++i)
      sum += cells[i].changed;
    sum += read(open("/dev/zero", O_RDONLY), &cells[30000], 5000 * sizeof *cells);
    ((volatile int *)&cells[50000].changed)[0] = 7;
#pragma omp target update to(cells[30000 : 5000])
#pragma omp target update to(cells[50000 : 1])
    sum += cells[32000].changed + cells[50000].changed;
  }
  for (int i = 0; i < N; ++i)
    sum += cells[i].changed;
  // CORRECT: 258012
  // CORRECT: ferry: check: 0 errors, 0 warnings in {{.*}}
  printf("%ld\n", sum);
}

static sigjmp_buf before_fault;

/// It jumps back from the first fault, so that the same one comes again.
static void leave(int signal) {
  static volatile int calls;
  if (calls++ == 0)
    siglongjmp(before_fault, 1);
  _exit(signal == SIGSEGV ? 42 : 43);
}

static void handler(void) {
#pragma omp target data map(cells[0 : N])
  {
    change_on_device();
#pragma omp target update from(cells[0 : 1])
    signal(SIGSEGV, leave);
    change_on_device();
    ((volatile int *)&cells[N / 2].changed)[0] = 1;
    // HANDLER: it still runs
    printf("it still runs\n");
    // This fault is for the program's own handler.
    sigsetjmp(before_fault, 1);
    *(volatile int *)8 = 1;
  }
}

int main(int argc, char **argv) {
  cells = calloc(N, sizeof *cells);
  if (strcmp(argv[argc - 1], "device") == 0)
    device();
  if (strcmp(argv[argc - 1], "stale") == 0)
    stale();
  if (strcmp(argv[argc - 1], "output") == 0)
    output();
  if (strcmp(argv[argc - 1], "correct") == 0)
    correct();
  if (strcmp(argv[argc - 1], "handler") == 0)
    handler();
  // ONE: ferry: check: 1 error, 0 warnings in {{.*}}
}
