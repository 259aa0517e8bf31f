// The device prints what the host would, to stdout and to stderr.
// UNSUPPORTED: remote && cpu
// RUN: %run host > %t.%DEVICE.out 2> %t.%DEVICE.errors
// RUN: %run 2> %t.%DEVICE.device-errors | diff - %t.%DEVICE.out
// RUN: grep -v "simulator is translating" %t.%DEVICE.device-errors | diff - %t.%DEVICE.errors
// RUN: grep -x 'sizes 6000000000 -17 123456789012 -1 255 ffff 1' %t.%DEVICE.out
// RUN: %if gpu && !remote %{ %run flood 2> /dev/null | grep -c '^line ' | %check %}
#include "expect.h"

#include <stddef.h>
#include <wchar.h>

#pragma omp begin declare target
static void print_all(const char *word, const char *format, int three) {
  const char unterminated[] = {'a', 'b', 'c'};
  printf("sizes %zu %td %jd %hhd %hhu %hx %lld\n", (size_t)6000000000, (ptrdiff_t)-17, (intmax_t)123456789012,
         (signed char)(252 + three), (unsigned char)-1, (short)-1, 1LL);
  printf("[%*d] [%-*d] [%*d] [%.*f] [%+08.2e] [%a] [%#o] [%5c] 100%%\n", three, 1, three, 2, -three, 3, three,
         3.14159, 1e10, 0.5, 8, 'x');
  printf("[%s] [%10.2s] [%.*s] [%.3s] [%s] [%ls] [%lc] [%p]\n", word, word, three, unterminated, unterminated,
         "", L"wide", (wint_t)L'w', (void *)0x10);
  printf("%2$s %1$d %2$.3s\n", three, word);
  printf(format, three, word, word, (size_t)7);
  printf("no arguments\n");
  puts(word), putchar('!'), fputs("100%\n", stdout), fflush(stdout);
  fprintf(stderr, "to %s %d\n", "stderr", three), fputc('\n', stderr);
}
#pragma omp end declare target

int main(int argc, char **argv) {
  char word[] = "a word of more than eight bytes", format[] = "made at run time: %.*s, %s, %zu\n";
  const int three = opaque(3), on_host = argc > 1 && strcmp(argv[1], "host") == 0;
#pragma omp target if (!on_host) map(to : word, format)
  {
    print_all(word, format, three);
    fprintf(stdout, "a stream of the host's\n");
  }
  if (argc > 1 && !on_host)
    for (int lines = 200000; lines > 0; lines -= 199999) {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < lines; ++i)
        fprintf(lines > 1 ? stdout : stderr, "line %d\n", i);
    }
}
// CHECK: 200000
