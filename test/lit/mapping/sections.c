// A kernel indexes from the base of an array, which may lie outside the section that is mapped.
// RUN: %run 2>&1 | %check
#include "support.h"

static void base_outside_the_section(void) {
  int a[6] = {0}, *p = a, *end = a + 6;
#pragma omp target map(a[2 : 2])
  a[2] = 1, a[3] = 2;
#pragma omp target map(p[4 : 1])
  p[4] = 3;
#pragma omp target map(end[-1 : 1])
  end[-1] = 4;
  // CHECK: bases outside: 0 0 1 2 3 4
  print_ints("bases outside", a, 6);

#pragma omp target data map(a[2 : 2])
  // CHECK-NEXT: present: 0 1 1 0
  printf("present: %d %d %d %d\n", is_present(a + 1), is_present(a + 2), is_present(a + 3),
         is_present(a + 4));
}

static void inside_a_larger_mapping(void) {
  int a[6] = {1, 2, 3, 4, 5, 6};
#pragma omp target data map(to : a)
  {
#pragma omp target map(always, from : a[3 : 2])
    a[3] *= 10, a[4] *= 10;
  }
  // CHECK-NEXT: inner section: 1 2 3 40 50 6
  print_ints("inner section", a, 6);
}

static void adjacent(void) {
  int a[4] = {1, 2, 3, 4}, *low = a, *high = a + 2;
#pragma omp target enter data map(to : low[0 : 2])
#pragma omp target map(high[0 : 2])
  high[0] += low[1], low[1] = 0;
  // CHECK-NEXT: adjacent: 1 2 5 4
  // CHECK-NEXT: present: 1 0
  print_ints("adjacent", a, 4);
  printf("present: %d %d\n", is_present(low), is_present(high));
#pragma omp target exit data map(release : low[0 : 2])
}

static void rows_of_a_variable_length_array(int columns) {
  int grid[3][columns];
  memset(grid, 0, sizeof grid);
#pragma omp target map(grid[1 : 1][0 : columns])
  for (int i = 0; i < columns; ++i)
    grid[1][i] = i + 1;
  // CHECK-NEXT: middle row: 0 0 1 2 0 0
  print_ints("middle row", grid[0], 3 * columns);
}

// An implicit map of a whole array settles for the one part of it that is already there.
static void implicit_map_of_a_partly_mapped_array(void) {
  int a[6] = {1, 2, 3, 4, 5, 6};
#pragma omp target data map(a[2 : 2])
  {
    a[2] = 0;
#pragma omp target
    a[3] += a[2];
    // CHECK-NEXT: implicit, meanwhile: 1 2 0 4 5 6
    print_ints("implicit, meanwhile", a, 6);
  }
  // CHECK-NEXT: implicit: 1 2 3 7 5 6
  // CHECK-NEXT: present: 0
  print_ints("implicit", a, 6);
  printf("present: %d\n", is_present(a + 2));
}

int main(void) {
  base_outside_the_section();
  inside_a_larger_mapping();
  adjacent();
  rows_of_a_variable_length_array(2);
  implicit_map_of_a_partly_mapped_array();
}
