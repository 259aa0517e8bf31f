// For programs that check many results themselves. They end with `return failures != 0`.
#pragma once

#include "support.h"

static int failures;

static inline void expect_equal(long double got, long double wanted, const char *text, int line) {
  if (got != wanted && failures++ < 20)
    printf("line %d: %s is %Lg, not %Lg\n", line, text, got, wanted);
}

#define EXPECT(got, wanted) expect_equal(got, wanted, #got, __LINE__)

/// A number that the optimiser does not know.
static inline int opaque(int value) {
  const volatile int hidden = value;
  return hidden;
}

/// Team sizes that fill no warp, one exactly, and some with a part left over.
#define FOR_TEAM_SIZES(size)                                                                                 \
  for (int size = 1; size != 0; size = size == 1 ? 5 : size == 5 ? 32 : size == 32 ? 97 : 0)
