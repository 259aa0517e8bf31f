// More components than the 16-bit MEMBER_OF field can number.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int count, *values, total;
} List;
#pragma omp declare mapper(List list) map(list, list.values[0 : list.count])

enum { N = 40000, WIDTH = 4 };
static int storage[N][WIDTH];
static List lists[N];

int main(void) {
  for (int i = 0; i < N; ++i) {
    lists[i] = (List){1 + i % 3, storage[i], 0};
    for (int j = 0; j < WIDTH; ++j)
      storage[i][j] = i;
  }
#pragma omp target enter data map(to : lists[0 : N])
  memset(storage, -1, sizeof storage);
#pragma omp target teams distribute parallel for map(lists[0 : N])
  for (int i = 0; i < N; ++i)
    for (int j = 0; j < lists[i].count; ++j)
      lists[i].total += lists[i].values[j]++;
#pragma omp target exit data map(from : lists[0 : N])

  int wrong = 0, present = 0;
  for (int i = 0; i < N; ++i) {
    wrong += lists[i].values != storage[i] || lists[i].total != i * lists[i].count;
    for (int j = 0; j < WIDTH; ++j)
      wrong += storage[i][j] != (j < lists[i].count ? i + 1 : -1);
    present += is_present(&lists[i]) + is_present(storage[i]);
  }
  // CHECK: 0 wrong, 0 present
  printf("%d wrong, %d present\n", wrong, present);
}
