// A task in a target region uses the region's globals and static variables, mapped or firstprivate.
// RUN: %run
// RUN: env OMP_TARGET_OFFLOAD=disabled %run
#include "expect.h"

int table[10];
int offset = 1;
int *cells;
struct {
  double scale;
} settings;

template <class Number> Number add_in_tasks(int count) {
  static Number parts[4];
  parts[0] = 100;
  Number total = 0;
#pragma omp target teams distribute map(total) num_teams(1)
  for (int round = 0; round < 1; ++round) {
#pragma omp parallel
#pragma omp single
    {
      for (int i = 1; i < count; ++i) {
#pragma omp task depend(out : parts[i])
        {
#pragma omp task if (offset > 0)
          parts[i] = table[i] * settings.scale;
#pragma omp taskwait
        }
      }
#pragma omp taskwait
      for (int i = 0; i < count; ++i)
        total += parts[i];
    }
  }
  EXPECT(parts[2], 6);
  return total;
}

int main() {
  static int step = 1;
  int own[2] = {0, 0};
  for (int i = 0; i < 10; ++i)
    table[i] = i + 1;
  offset = 2;
  step = 3;
  cells = own;
  settings.scale = 2;
#pragma omp target data map(own)
#pragma omp target
  {
#pragma omp task
    {
      table[9] += offset + step;
      cells[1] = offset;
      step = 0;
    }
#pragma omp taskwait
  }
  EXPECT(table[9], 15);
  EXPECT(own[1], 2);
  EXPECT(step, 3);
  EXPECT(add_in_tasks<long>(4), 118);
  return failures != 0;
}
