// A process that forks before its first offload can offload in each child, and in the parent afterwards.
// RUN: %run 2>&1 | %check
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

static void offload(const char *who) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= 100; ++i)
    sum += omp_is_initial_device() ? 0 : i;
  printf("%s: %d\n", who, sum);
}

int main(void) {
  for (int child = 0; child < 2; ++child)
    if (fork() == 0) {
      offload("child");
      return 0;
    }
  int status, failures = 0;
  while (wait(&status) > 0)
    failures += status != 0;
  // CHECK-COUNT-2: child: 5050
  // CHECK-NEXT: 0 children failed
  // CHECK-NEXT: parent: 5050
  printf("%d children failed\n", failures);
  offload("parent");
}
