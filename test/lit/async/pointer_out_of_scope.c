// A deferred construct attaches a pointer only if it is still the one that the program named.
// RUN: %run
#include "expect.h"

#include <string.h>

enum { N = 8 };

typedef struct {
  int *values;
} Holder;

/// `slot` stands for the place of a local pointer, which other data takes once the pointer is gone.
static void test_reused_place(void) {
  int values[N] = {}, gate = 0, *slot = values;
  char *other = (char *)&slot;
  omp_event_handle_t opened;
#pragma omp task detach(opened) depend(out : gate)
  {
  }
  int **pointer = &slot;
#pragma omp target enter data map(to : (*pointer)[0 : N]) depend(in : gate) nowait
  memset(other, 42, sizeof slot);
#pragma omp target enter data map(to : other[0 : sizeof slot])
  omp_fulfill_event(opened);
#pragma omp taskwait
  char seen[sizeof slot];
  omp_target_memcpy(seen, omp_get_mapped_ptr(other, 0), sizeof seen, 0, 0, omp_get_initial_device(), 0);
#pragma omp target exit data map(delete : other[0 : sizeof slot], values)
  EXPECT(memcmp(seen, other, sizeof seen), 0);
}

static void test_live_pointers(void) {
  int values[N] = {}, more[N] = {};
  Holder holders[2] = {{values}, {more}};
#pragma omp target enter data map(to : holders)
#pragma omp target enter data map(to : holders[0].values[2 : 3]) nowait
#pragma omp target enter data map(to : holders[1].values[0 : N]) nowait
#pragma omp taskwait
#pragma omp target
  holders[0].values[3] = 5, holders[1].values[7] = 6;
#pragma omp target exit data map(from : values[2 : 3], more) map(delete : holders)
  EXPECT(values[3], 5);
  EXPECT(more[7], 6);
}

int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    // Earlier compilers map the pointer along with such a section.
    if (__clang_major__ >= 22)
      test_reused_place();
    test_live_pointers();
  }
  return failures != 0;
}
