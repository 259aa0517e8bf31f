// Other programs can be started, and a forked child has a copy of the whole heap. The heap lasts until the
// last output has been written.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

#pragma omp requires unified_shared_memory

enum { count = 1 << 20 };

static void add_one(int *large, int *small) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i += 1024)
    large[i] += 1;
#pragma omp target
  *small += 1;
}

int main(void) {
  int *large = calloc(count, sizeof(int)), *small = calloc(1, sizeof(int));
  add_one(large, small);

  // CHECK: from the shell
  system("echo from the shell");
  char line[32] = "";
  FILE *command = popen("echo through a pipe", "r");
  // CHECK-NEXT: through a pipe
  fputs(fgets(line, sizeof line, command), stdout);
  pclose(command);

  int turn[2];
  pipe(turn);
  const pid_t child = fork();
  if (child == 0) {
    read(turn[0], line, 1);
    // CHECK-NEXT: child: 1 1
    printf("child: %d %d\n", large[count - 1024], *small);
    large[0] = *small = 100;
    free(large);
    large = calloc(count, sizeof(int));
    _exit(large[0]);
  }
  add_one(large, small);
  write(turn[1], "", 1);
  int status = -1;
  waitpid(child, &status, 0);
  add_one(large, small);
  // CHECK-NEXT: parent: 3 3, status 0
  printf("parent: %d %d, status %d\n", large[0], *small, status);

  FILE *buffered = fdopen(dup(STDOUT_FILENO), "w");
  setvbuf(buffered, malloc(count), _IOFBF, count);
  // CHECK-NEXT: written at exit
  fputs("written at exit\n", buffered);
}
