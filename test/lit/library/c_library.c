// <string.h>, <ctype.h>, <math.h> and the heap give on the device what they give on the host.
// BUILD: %cc -D_FORTIFY_SOURCE=2 %s -o %t
// RUN: %run
#define _GNU_SOURCE
#include "expect.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

// These are also names of CUDA's.
static double norm(const double *values, long count) { return values[count - 1]; }
static double max(double a, double b) { return a > b ? a : b; }

enum { most_results = 400 };

#define PUT(value) (*next++ = (double)(value))
#define PLACE(found) PUT((found) != NULL ? (const char *)(found) - text : -1)
#define SIGN(order) PUT(((order) > 0) - ((order) < 0))

static double *use_strings(double *next, const char *text, const char *part) {
  char buffer[64], *rest = NULL;
  PUT(strlen(text)), PUT(strnlen(text, 4)), PUT(strspn(text, "Ironi")), PUT(strcspn(text, part));
  SIGN(strcmp(text, part)), SIGN(strncmp(text + 6, part, 3)), SIGN(strcasecmp("TIN", part)),
      SIGN(strncasecmp(text, "IRONY", 4));
  SIGN(memcmp(text, part, 2)), SIGN(strcoll(part, text)), SIGN(strcmp("\xe9", part));
  PLACE(strchr(text, 'n')), PLACE(strrchr(text, 'n')), PLACE(strchr(text, 0)), PLACE(strchr(text, '?')),
      PLACE(strstr(text, part));
  PLACE(strstr(text, "")), PLACE(strstr(text, "tins")), PLACE(strpbrk(text, part)),
      PLACE(memchr(text, ',', 9)), PLACE(memrchr(text, ',', 12));
  memset(buffer, '#', sizeof buffer);
  strncpy(buffer, part, 6), PUT(buffer[5]), PUT(buffer[6]);
  strncat(strcat(buffer, text), part, 2),
      memmove(buffer + 1, buffer, strlen(buffer) + 1); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
  for (char *word = strtok_r(buffer, ", ", &rest); word != NULL; word = strtok_r(NULL, ", ", &rest))
    PUT(strlen(word)), PUT(word[0]);
  PUT(stpcpy(buffer, part) - buffer), PUT((char *)memccpy(buffer, text, ',', 20) - buffer),
      PUT(strxfrm(buffer, text, 64));
  return next;
}

static double *use_characters(double *next) {
  int (*const tests[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                               islower, isprint, ispunct, isspace, isupper, isxdigit};
  for (int test = 0; test < COUNT(tests); ++test) {
    long sum = 0;
    for (int c = EOF; c < 256; ++c)
      sum += tests[test](c) != 0 ? c * c + 1 : 0;
    PUT(sum);
  }
  long sum = 0;
  for (int c = EOF; c < 256; ++c)
    sum += (long)c *
           (tolower(c) + 3 * toupper(c) + !isalpha(c) + 2 * !ispunct(c) + 4 * !isspace(c) + 8 * !isxdigit(c));
  PUT(sum);
  return next;
}

static double *use_maths(double *next, double x) {
  double (*const functions[])(double) = {sin,  tan,    asinh,  exp2,  expm1,     log1p, logb, cbrt,
                                         erfc, tgamma, lgamma, round, nearbyint, j1,    y0};
  for (int index = 0; index < COUNT(functions); ++index)
    PUT(functions[index](x));
  int number = 0;
  double whole = 0;
  PUT(isnan(nan(""))), PUT(isnan(nanf(""))), PUT(fpclassify(x * 1e-310)), PUT(signbit(-x) != 0),
      PUT(ilogb(x)), PUT(lround(x)), PUT(llrint(x));
  PUT(frexp(x, &number)), PUT(number), PUT(modf(x, &whole)), PUT(whole), PUT(remquo(x, 0.7, &number)),
      PUT(number & 7), PUT(scalbln(x, 3));
  PUT(lgamma_r(-x, &number)), PUT(number), PUT(fmod(x * 1e18, 7)), PUT(nextafter(x, 0) < x), PUT(fdim(x, 1)),
      PUT(exp10(x)), PUT(jn(2, x));
  PUT(__builtin_sin(x)), PUT(__builtin_pow(x, x)), PUT(__builtin_log10f((float)x)),
      PUT(__builtin_fmod(x * 1e18, 7)), PUT(__builtin_lround(x));
  PUT(__builtin_frexp(x, &number)), PUT(number), PUT(__builtin_ldexp(x, number)),
      PUT(__builtin_powi(x, -number)), PUT(__builtin_modf(x, &whole));
  PUT(div(17, number).rem), PUT(labs(-number)), PUT(norm(&x, 1)), PUT(max(x, 2.25));
  return next;
}

static double *use_wide_integers(double *next, double x) {
  _Alignas(16) __int128 wide = (__int128)(x * -0x1p100), old;
#pragma omp atomic capture
  old = wide--;
  PUT(wide), PUT((float)(unsigned __int128)-old), PUT((long)(wide / 3 % 1000)), PUT((long)(__int128)(x * 3));
  return next;
}

static double *use_heap(double *next, const char *text) {
  int *numbers = calloc(5, sizeof(int));
  PUT(numbers[4]), numbers[4] = 44;
  int *more = realloc(numbers, 1000 * sizeof(int));
  more[999] = 1, PUT(more[4]), free(more);
  char *copy = strdup(text), *aligned = aligned_alloc(256, 512);
  PUT(strcmp(copy, text)), PUT((uintptr_t)aligned % 256), free(copy), free(aligned);
  return next;
}

static int use_all(double *results, const char *text, const char *part, double x) {
  return (int)(use_heap(use_wide_integers(use_maths(use_characters(use_strings(results, text, part)), x), x),
                        text) -
               results);
}

int main(void) {
  char text[] = "Iron, tin, argon", part[] = "tin";
  const double x = opaque(5) / 2.0;
  double wanted[most_results], got[most_results];
  int count = 0;
#pragma omp target map(to : text, part) map(from : got, count)
  count = use_all(got, text, part, x);
  EXPECT(count, use_all(wanted, text, part, x));
  for (int index = 0; index < count; ++index)
    if (!(fabs(got[index] - wanted[index]) <= 2e-7 * fabs(wanted[index])))
      EXPECT(index, -1), EXPECT(got[index], wanted[index]);
  return failures != 0;
}
