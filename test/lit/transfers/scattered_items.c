// Small items that travel packed together each land in their own place, and the gaps stay as they are.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { ITEMS = 16, SLOT = 700, ROUNDS = 100 };
static unsigned char bytes[ITEMS][SLOT], expected[ITEMS][SLOT];

#define EACH(F)                                                                                              \
  F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7), F(8), F(9), F(10), F(11), F(12), F(13), F(14), F(15)
#define DECLARE(n) *item##n = &bytes[n][starts[n]]
#define NAME(n) item##n
#define SECTION(n) item##n [0:sizes[n]]

int main(void) {
  int wrong[2] = {0};
  for (int round = 0; round < ROUNDS; ++round) {
    int starts[ITEMS], sizes[ITEMS];
    for (int n = 0; n < ITEMS; ++n) {
      starts[n] = random_below(100), sizes[n] = 1 + random_below(round % 2 ? 9 : 600);
      for (int i = 0; i < SLOT; ++i)
        expected[n][i] = bytes[n][i] = random_below(256);
      for (int i = 0; i < sizes[n]; ++i)
        expected[n][starts[n] + i] += n + 1;
    }
    unsigned char EACH(DECLARE);

    // Every third item is resident, so that one batch serves old and new storage.
    for (int n = 0; n < ITEMS; n += 3) {
#pragma omp target enter data map(alloc : bytes[n])
    }
#pragma omp target map(always, tofrom : EACH(SECTION)) map(to : sizes)
    {
      unsigned char *items[] = {EACH(NAME)};
      for (int n = 0; n < ITEMS; ++n)
        for (int i = 0; i < sizes[n]; ++i)
          items[n][i] += n + 1;
    }
    for (int n = 0; n < ITEMS; n += 3) {
#pragma omp target exit data map(release : bytes[n])
    }
    wrong[0] += memcmp(bytes, expected, sizeof bytes) != 0;

#pragma omp target data map(tofrom : bytes)
    {
      memset(bytes, 0, sizeof bytes);
#pragma omp target update to(EACH(SECTION))
    }
    for (int n = 0; n < ITEMS; ++n)
      memset(&expected[n][starts[n]], 0, sizes[n]);
    wrong[1] += memcmp(bytes, expected, sizeof bytes) != 0;
  }
  // CHECK: 0 wrong regions, 0 wrong updates
  printf("%d wrong regions, %d wrong updates\n", wrong[0], wrong[1]);
}
