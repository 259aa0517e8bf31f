// Whatever stops a kernel says why, and where. What the kernel has printed before is not lost.
// REQUIRES: gpu
// BUILD: %cxx --no-cpu-image -D_GLIBCXX_ASSERTIONS -Wno-openmp-target-exception %s -o %t
// RUN: %run 0 2>&1 | %check --check-prefix=WARNING
// RUN: %aborts 1 2>&1 | %check --check-prefix=ASSERT
// RUN: %aborts 2 2>&1 | %check --check-prefix=ABORT
// RUN: %exits 3 %run 3 2>&1 | %check --check-prefix=EXIT
// RUN: %aborts 4 2>&1 | %check --check-prefix=THROW
// RUN: %aborts 5 2>&1 | %check --check-prefix=AT
// RUN: %aborts 6 2>&1 | %check --check-prefix=INDEX
// RUN: %aborts 7 2>&1 | %check --check-prefix=ERROR
// RUN: %aborts 8 2>&1 | %check --check-prefix=NEW
#include "support.h"

#include <array>
#include <cassert>

int main(int /*argc*/, char **argv) {
  const int way = atoi(argv[1]);
  std::array<int, 4> values{};
#pragma omp target teams distribute parallel for map(values)
  for (int i = 0; i < 1000; ++i) {
    assert(way != 1 && "100%");
    // ASSERT: ferry: error: {{.*}}stops.cpp:21: target region: the kernel at line 21 of main stopped: {{.*}}stops.cpp:[[@LINE-1]]: the assertion `way != 1 && "100%"' failed in int main(int, char **)
    if (i != 700)
      continue;
    if (way == 2)
      abort();
    // ABORT: ferry: error: {{.*}}stops.cpp:[[@LINE-1]]: abort was called
    if (way == 3)
      fprintf(stderr, "bad index %d\n", i), exit(3);
    // EXIT: bad index 700
    if (way == 4)
      throw 4;
    // THROW: ferry: error: {{.*}}stops.cpp:[[@LINE-1]]: it threw an exception, which GPU code cannot catch, or it trapped
    if (way == 5)
      values.at(way) = 1;
    // AT: ferry: error: {{.*}}stops.cpp:[[@LINE-1]]: the C++ library threw std::out_of_range: array::at: __n (which is 5) >= _Nm (which is 4)
    if (way == 6)
      values[way] = 1;
    // INDEX: ferry: error: {{.*}}stops.cpp:[[@LINE-1]]: the C++ library's assertion '__n < this->size()' failed in {{.*}}
    if (way == 7) {
#pragma omp error at(execution) message("no way")
      // ERROR: ferry: error: {{.*}}stops.cpp:[[@LINE-1]]: no way
    }
    if (way == 8)
      values[0] = *static_cast<volatile char *>(new char[1UL << 40]);
    // NEW: ferry: error: {{.*}}'new' found no room on the device heap; raise LIBOMPTARGET_HEAP_SIZE
#pragma omp error at(execution) severity(warning) message("nearly there")
    // WARNING: ferry: warning: {{.*}}stops.cpp:[[@LINE-1]]: nearly there
  }
}
