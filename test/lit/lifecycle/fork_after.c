// After offloading has begun, a child that offloads gets an error, and one that does not is unharmed, like
// the parent.
// RUN: %run 2>&1 | %check
#include "support.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int value;

static void increment(void) {
#pragma omp target map(value)
  ++value;
}

int main(void) {
  increment();
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  int status;
  if (fork() == 0)
    exit(5);
  wait(&status);
  // CHECK: the quiet child gave 5
  printf("the quiet child gave %d\n", WEXITSTATUS(status));

  // CHECK-NEXT: ferry: error: {{.*}} was forked after its parent had started to use the devices, {{.*}}
  if (fork() == 0)
    return increment(), 0;
  wait(&status);
  increment();
  // CHECK-NEXT: aborted 1, parent 2
  printf("aborted %d, parent %d\n", WTERMSIG(status) == SIGABRT, value);
}
