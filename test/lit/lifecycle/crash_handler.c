// A program's own handler for a crash runs as it would without Ferry: here once, and then the signal kills
// it.
// UNSUPPORTED: sanitizer
// RUN: %exits 139 %run 2>&1 | %check
// RUN: %exits 139 %ferry run --check -- %t 2>&1 | grep -c 'own handler' | grep -x 1
// CHECK: own handler
// CHECK-NOT: own handler
#include "support.h"

#include <signal.h>
#include <unistd.h>

static void handle(int number) {
  static int calls;
  if (write(STDOUT_FILENO, "own handler\n", 12) != 12 || ++calls > 1)
    _exit(number);
}

int main(void) {
  const struct sigaction once = {.sa_handler = handle, .sa_flags = SA_RESETHAND};
  sigaction(SIGSEGV, &once, NULL);
#pragma omp target
  {
  }
  int *volatile nowhere = NULL;
  return *nowhere;
}
