"""Writes cases as a header and three C++ files, each case with its directives and without."""

from objects.actions import CaseWriter
from objects.cases import Case
from objects.data import LIBRARY, MAIN, SECOND
from objects.files import HEADER
from objects.planning import plan_of

FILE_NAMES = {HEADER: "cases.h", MAIN: "main.cpp", SECOND: "second.cpp", LIBRARY: "library.cpp"}
INCLUDE = '#include "cases.h"\n'

SUPPORT = """\
#define EXPORTED __attribute__((visibility("default")))

// The serial run of a case keeps its results, and the other compares.
EXPORTED void keep(const char *name, long value);
EXPORTED void compare(const char *name, long value);
EXPORTED void expect_absent(const char *name, const void *address);
EXPORTED const char *first_difference(void (*serial)(), void (*offloaded)());

// Every value is a whole number below 101, which each type holds exactly.
template <class T> void mix(T &value, long other) { value = T((long(value) * 3 + other + 1) % 101); }
template <class T> __attribute__((noinline)) void fill(T *values, int count, int seed) {
  for (int i = 0; i < count; ++i) values[i] = T((seed * 7 + i * 5) % 101);
}
template <class T> __attribute__((noinline)) void change(T *values, int count) {
  for (int i = 0; i < count; ++i) mix(values[i], i);
}
template <class T> __attribute__((noinline)) long digest(const T *values, int count) {
  unsigned long sum = 0;
  for (int i = 0; i < count; ++i) sum = sum * 103 + long(values[i]);
  return sum;
}
template <class Body> void on_host(int count, Body body) {
  for (int i = 0; i < count; ++i) body(i);
}
template <class Body> void on_device(int count, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i) body(i);
}
"""

CHECKS = """\
#include <omp.h>

static long kept[4096];
static int kept_count;
static const char *wrong;
void keep(const char *, long value) { kept[kept_count++] = value; }
void compare(const char *name, long value) {
  if (kept[kept_count++] != value && !wrong) wrong = name;
}
void expect_absent(const char *name, const void *address) {
  if (omp_target_is_present(address, omp_get_default_device()) && !wrong) wrong = name;
}
const char *first_difference(void (*serial)(), void (*offloaded)()) {
  kept_count = 0;
  serial();
  kept_count = 0;
  offloaded();
  return wrong;
}
"""

MAIN_FUNCTION = """\
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// usage: PROGRAM [FIRST-CASE [SECONDS-FOR-EACH]]
int main(int argc, char **argv) {
  const char *seconds = argc > 2 ? argv[2] : "10";
  // Loading the image does not count against the first case's time.
#pragma omp target
  ;
  for (size_t k = argc > 1 ? atoi(argv[1]) : 0; k < sizeof cases / sizeof *cases; ++k) {
    alarm(atoi(seconds));
    const char *wrong = first_difference(cases[k].serial, cases[k].offloaded);
    alarm(0);
    printf(wrong ? "kernel %zu: wrong %s\\n" : "kernel %zu: right\\n", k, wrong);
    fflush(stdout);
    if (!wrong) continue;
    if (k + 1 == sizeof cases / sizeof *cases) return 1;
    // What a wrong case has left on the device would spoil the next, so a new process goes on.
    char next[24];
    snprintf(next, sizeof next, "%zu", k + 1);
    return execl(argv[0], argv[0], next, seconds, nullptr);
  }
}
"""


def write_files(cases: list[Case]) -> dict[str, str]:
    """The text of each file, by its name."""
    parts = {HEADER: [SUPPORT], MAIN: [INCLUDE], SECOND: [INCLUDE], LIBRARY: [INCLUDE, CHECKS]}
    for number, case in enumerate(cases):
        plan = plan_of(case)
        for version in ("offloaded", "serial"):
            for file, lines in CaseWriter(case, version == "offloaded").lines_by_file(plan).items():
                if lines:
                    parts[file] += [f"namespace {version}{number} {{", *lines, "}", ""]
    table = ", ".join(f"{{serial{number}::run, offloaded{number}::run}}" for number in range(len(cases)))
    parts[MAIN].append(
        f"static const struct {{ void (*serial)(), (*offloaded)(); }} cases[] = {{{table}}};\n"
    )
    parts[MAIN].append(MAIN_FUNCTION)
    return {FILE_NAMES[file]: "\n".join(lines) for file, lines in parts.items()}
