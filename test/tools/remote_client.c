// Does what each line of its input says, and then prints the line and its value.
#include <stdio.h>
#include <string.h>

// The test's relay counts launches by this argument.
#define MARKER 0x1122334455667788

int main(void) {
  unsigned long value = 0;
  unsigned long step = MARKER;
  char word[16];
  int count = 0;
#pragma omp target enter data map(to : value)
  // NOLINTNEXTLINE(cert-err34-c)
  while (scanf("%15s %d", word, &count) == 2) {
    for (int i = 0; i < count; ++i) {
      if (strcmp(word, "launch") == 0) {
#pragma omp target map(alloc : value) firstprivate(step)
        value += step / MARKER;
      } else if (strcmp(word, "map") == 0) {
#pragma omp target map(always, tofrom : value) firstprivate(step)
        value += step / MARKER;
      } else if (strcmp(word, "queue") == 0) {
#pragma omp target map(alloc : value) firstprivate(step) nowait depend(inout : value)
        value += step / MARKER;
      } else if (strcmp(word, "fetch") == 0) {
#pragma omp taskwait
#pragma omp target update from(value)
      } else {
        puts("spinning");
        fflush(stdout);
#pragma omp target firstprivate(step)
        for (volatile unsigned long left = step; left != 0;)
          left = left - 1;
      }
    }
    printf("%s %lu\n", word, value);
    fflush(stdout);
  }
}
