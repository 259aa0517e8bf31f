// FERRY_CHECK finds each kind of planted bug, with its variable and line.
// Where each access is seen, some are certain, and so errors. Elsewhere those are warnings.
// DEFINE: %{checked} = env FERRY_CHECK=on %exits
// DEFINE: %{strict} = env FERRY_CHECK=on FERRY_CHECK_STRICT=on %exits 1
// RUN: %{strict} %run stale 2>&1 | %check --check-prefix=STALE --check-prefix=%if sim && !remote %{ERROR -DLEVEL=error%} %else %{WARNING -DLEVEL=warning%}
// RUN: %{strict} %run stale-pointee 2>&1 | %check --check-prefix=POINTEE --check-prefix=%if sim && !remote %{ERROR -DLEVEL=error%} %else %{WARNING -DLEVEL=warning%}
// RUN: %{checked} 0 %run dropped 2>&1 | %check --check-prefixes=DROPPED,WARNING
// RUN: %{checked} 0 %run unwritten 2>&1 | %check --check-prefixes=UNWRITTEN,WARNING
// RUN: %{checked} 0 %run last-unwritten 2>&1 | %check --check-prefixes=LAST,WARNING
// RUN: %{checked} 0 %run overwritten 2>&1 | %check --check-prefixes=OVERWRITTEN,WARNING
// RUN: %{checked} 1 %run past-end 2>&1 | %check --check-prefix=ERROR --check-prefix=%if sim && !remote %{EXACT-PAST%} %else %{PAST%}
// RUN: %{checked} 1 %run before-start 2>&1 | %check --check-prefix=ERROR --check-prefix=%if sim && !remote %{EXACT-BEFORE%} %else %{BEFORE%}
// RUN: %{checked} 0 %run unmapped 2>&1 | %check --check-prefix=%if sim && !remote %{NONE%} %else %{UNMAPPED --check-prefix=WARNING%}
// RUN: %{checked} 0 %run left 2>&1 | %check --check-prefixes=LEFT
// RUN: %{checked} 7 %run stale 7 2>&1 | %check --check-prefix=STALE --check-prefix=%if sim && !remote %{ERROR -DLEVEL=error%} %else %{WARNING -DLEVEL=warning%}
// RUN: %{strict} %run nothing 2>&1 | %check --check-prefix=NOTHING
// RUN: printf '# known\r\n  ferry: warning: *bugs.c:*: the kernel wrote past the end of \047a[10:20]\047 \r\nbugs.c:6\r\n' > %t.%DEVICE.known
// RUN: env FERRY_CHECK_SUPPRESS=%t.%DEVICE.known %{checked} 0 %run past-end 2>&1 | %check --check-prefix=SUPPRESSED
// RUN: env FERRY_CHECK_SUPPRESS=%t.%DEVICE.known %{checked} 1 %run before-start 2>&1 | grep 'check:' | %check --check-prefix=ERROR
#include "support.h"

enum { n = 100 };

static void stale(int *a) {
  int sum = 0;
#pragma omp target data map(to : a[0 : n])
  for (int pass = 0; pass < 5; ++pass) {
    a[3] += 1;
    // STALE: ferry: [[LEVEL]]: {{.*}}bugs.c:[[@LINE+2]]: the host changed 'a[0:n]', but the kernel {{reads|gets}} the old device copy
    // STALE-NEXT: note: 1 byte, the first at offset 12 of 'a[0:n]' (400 bytes at {{.*}}), mapped at {{.*}}bugs.c:[[@LINE-4]]
#pragma omp target map(sum)
    sum += a[3];
  }
}

static void stale_pointee(int *a) {
  struct {
    int *values, sum;
  } table = {a, 0};
#pragma omp target data map(table, table.values[0 : n])
  {
    a[0] = 9;
    // POINTEE: ferry: [[LEVEL]]: {{.*}}bugs.c:[[@LINE+1]]: the host changed '{{table.values.*}}', but the kernel {{reads|gets}} the old device copy
#pragma omp target map(table)
    table.sum = ++table.values[0];
  }
}

static void dropped(int *a) {
  // DROPPED: ferry: warning: {{.*}}bugs.c:[[@LINE+1]]: a kernel changed 'a[0:n]', which is released without being copied back
#pragma omp target map(to : a[0 : n])
  a[7] = 1;
}

static void unwritten(int *a, int count) {
  // UNWRITTEN: ferry: warning: {{.*}}bugs.c:[[@LINE+4]]: 'a[0:n]' is copied back, but the device never wrote it
  // UNWRITTEN-NEXT: note: 200 bytes, the first at offset 200 of {{.*}}
  // LAST: ferry: warning: {{.*}}: 'a[0:n]' is copied back, but the device never wrote it
  // LAST-NEXT: note: 4 bytes, the first at offset 396 of {{.*}}
#pragma omp target teams distribute parallel for map(from : a[0 : n])
  for (int i = 0; i < count; ++i)
    a[i] = i;
}

static void overwritten(int *a) {
  // OVERWRITTEN: ferry: warning: {{.*}}bugs.c:[[@LINE+1]]: 'a[0:n]' is copied back over the host's changes, {{.*}}
#pragma omp target data map(a[0 : n])
  a[5] = 5;
}

static void stray(int *a, int index) {
  // PAST: ferry: error: {{.*}}bugs.c:[[@LINE+3]]: the kernel wrote past the end of 'a[10:20]'
  // PAST-NEXT: note: 4 bytes, from 0 bytes after the end
  // BEFORE: ferry: error: {{.*}}bugs.c:[[@LINE+1]]: the kernel wrote before the start of 'a[10:20]'
#pragma omp target map(a[10 : 20])
  a[index] = 1;
  // The simulator knows the line of the access itself.
  // EXACT-PAST: ferry: error: {{.*}}bugs.c:[[@LINE-2]]: the kernel wrote past the end of 'a[10:20]'
  // EXACT-BEFORE: ferry: error: {{.*}}bugs.c:[[@LINE-3]]: the kernel wrote before the start of 'a[10:20]'
}

static void unmapped(int *forgotten, int use) {
  // UNMAPPED: ferry: warning: {{.*}}bugs.c:[[@LINE+1]]: the kernel gets 'forgotten', which points at no mapped data
#pragma omp target
  if (use)
    forgotten[0] = 1;
}

static void left(int *a) {
  // LEFT: ferry: warning: {{.*}}bugs.c:[[@LINE+3]]: 'a[0:n]' is still mapped at exit
  // LEFT: ferry: warning: bugs.c.tmp+0x{{.*}}: device memory is still allocated at exit
  // LEFT: ferry: check: 0 errors, 2 warnings in {{.*}}
#pragma omp target enter data map(to : a[0 : n])
  omp_target_alloc(64, DEVICE);
}

int main(int argc, char **argv) {
  static int a[n];
  if (strcmp(argv[1], "stale") == 0)
    stale(a);
  if (strcmp(argv[1], "stale-pointee") == 0)
    stale_pointee(a);
  if (strcmp(argv[1], "dropped") == 0)
    dropped(a);
  if (strcmp(argv[1], "unwritten") == 0)
    unwritten(a, n / 2);
  if (strcmp(argv[1], "last-unwritten") == 0)
    unwritten(a, n - 1);
  if (strcmp(argv[1], "overwritten") == 0)
    overwritten(a);
  if (strcmp(argv[1], "past-end") == 0)
    stray(a, 30);
  if (strcmp(argv[1], "before-start") == 0)
    stray(a, 9);
  if (strcmp(argv[1], "unmapped") == 0)
    unmapped(a, argc > 5);
  if (strcmp(argv[1], "left") == 0)
    left(a);
  // ERROR: ferry: check: 1 error, 0 warnings in {{.*}}
  // WARNING: ferry: check: 0 errors, 1 warning in {{.*}}
  // NONE: ferry: check: 0 errors, 0 warnings in 1 kernel and 0 copies, with each access checked
  // SUPPRESSED: ferry: check: 0 errors, 0 warnings, 1 suppressed in 1 kernel and 2 copies, {{.*}}
  // NOTHING: ferry: warning: nothing was checked: {{.*}} used no device
  return argc > 2 ? atoi(argv[2]) : 0;
}
