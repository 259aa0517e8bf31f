// Regions give the same results on the host as on a device, though libomp has fewer threads for their teams.
// RUN: %run
#include "expect.h"

enum { ROWS = 6, COLUMNS = 50 };

static void visit_row(int *cells) {
#pragma omp loop bind(parallel)
  for (int column = 0; column < COLUMNS; ++column)
    ++cells[column];
}

// No parallel region surrounds the inner loop.
static void visit_all(int is_offloaded) {
  int visits[ROWS][COLUMNS] = {0};
#pragma omp target teams distribute if (target : is_offloaded)
  for (int row = 0; row < ROWS; ++row)
    visit_row(visits[row]);
#pragma omp target teams distribute if (target : is_offloaded) num_teams(2) thread_limit(2)
  for (int row = 0; row < ROWS; ++row)
    visit_row(visits[row]);
  for (int row = 0; row < ROWS; ++row)
    for (int column = 0; column < COLUMNS; ++column)
      EXPECT(visits[row][column], 2);
}

static void take_turns(int is_offloaded) {
  int visits[COLUMNS] = {0};
#pragma omp target teams distribute parallel for if (target : is_offloaded) thread_limit(1)                  \
    schedule(static, 1)
  for (int column = 0; column < COLUMNS; ++column)
    ++visits[column];
#pragma omp target teams distribute parallel for if (is_offloaded) schedule(static, 1)
  for (unsigned long column = 0; column < COLUMNS; ++column)
    ++visits[column];
#pragma omp target teams distribute parallel for simd if (target : is_offloaded) schedule(simd : static, 8)
  for (int column = 0; column < COLUMNS; ++column)
    ++visits[column];
  for (int column = 0; column < COLUMNS; ++column)
    EXPECT(visits[column], 3);
}

static void find_last(int is_offloaded) {
  for (int end = 40; end > 0; end -= 15) {
    int last = -1;
    int total = 7;
    int totals[COLUMNS];
#pragma omp target parallel if (target : is_offloaded) map(last, total)
    {
#pragma omp for lastprivate(conditional : last)
      for (int column = 0; column < COLUMNS; ++column)
        if (column < end)
          last = column;
#pragma omp for simd reduction(inscan, + : total)
      for (int column = 0; column < COLUMNS; ++column) {
        total += 2;
#pragma omp scan inclusive(total)
        totals[column] = total;
      }
    }
    EXPECT(last, end - 1);
    for (int column = 0; column < COLUMNS; ++column)
      EXPECT(totals[column], 9 + 2 * column);
  }
}

static void steal_chunks(int is_offloaded) {
  for (int round = 0; round < 50; ++round) {
    int last = -1;
#pragma omp target parallel for if (target : is_offloaded) num_threads(5) schedule(dynamic) lastprivate(last)
    for (int column = 0; column < COLUMNS; ++column)
      last = column;
    EXPECT(last, COLUMNS - 1);
  }
}

static void count_in_lanes(int is_offloaded) {
  int counts[2] = {0};
#pragma omp target simd if (target : is_offloaded) reduction(+ : counts)
  for (unsigned column = 0; column < 16; ++column)
    counts[column * 2654435761U >> 31U] += 1;
  EXPECT(counts[0] + counts[1], 16);
}

// The compiler takes such an array to be aligned to 16 bytes, and so a task's copy of it too.
static void copy_array(int is_offloaded) {
  const float weights[7] = {1, 2, 3, 4, 5, 6, (float)opaque(7)};
  unsigned long misalignment = 1;
  float sum = 0;
#pragma omp task firstprivate(weights) shared(misalignment)
  {
    const float *volatile address = weights;
    misalignment = (unsigned long)address % __alignof__(weights);
  }
#pragma omp target teams distribute parallel for if (target : is_offloaded) nowait firstprivate(weights)     \
    reduction(+ : sum)
  for (int tap = 0; tap < 7; ++tap)
    sum += weights[tap];
#pragma omp taskwait
  EXPECT(misalignment, 0);
  EXPECT(sum, 28);
}

int main(void) {
  for (int is_offloaded = 0; is_offloaded < 2; ++is_offloaded) {
    visit_all(is_offloaded);
    take_turns(is_offloaded);
    find_last(is_offloaded);
    steal_chunks(is_offloaded);
    count_in_lanes(is_offloaded);
    copy_array(is_offloaded);
  }
  return failures != 0;
}
