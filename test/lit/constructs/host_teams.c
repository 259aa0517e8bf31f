// A loop that is bound to `parallel` covers each iteration once, also where no parallel region surrounds it.
// RUN: %run
#include "expect.h"

enum { ROWS = 6, COLUMNS = 50 };

static void visit_row(int *cells) {
#pragma omp loop bind(parallel)
  for (int column = 0; column < COLUMNS; ++column)
    ++cells[column];
}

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

int main(void) {
  visit_all(0);
  visit_all(1);
  return failures != 0;
}
