// Every iteration runs once under each way to spread a loop, and the geometry clauses are upper bounds.
// RUN: %run 2>&1 | %check
#include "support.h"

enum { N = 100003 };
static int visits[N];

static void report(const char *label, int count) {
  int wrong = 0;
  for (int i = 0; i < N; ++i)
    wrong += visits[i] != (i < count);
  printf("%s: %d wrong\n", label, wrong);
  memset(visits, 0, sizeof visits);
}

static void spread_loops(void) {
  const int counts[] = {0, 1, 33, 1025, N};
  for (int c = 0; c < COUNT(counts); ++c) {
    int count = counts[c];
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; ++i)
      ++visits[i];
    report("combined", count);
  }
  // CHECK-COUNT-5: combined: 0 wrong

#pragma omp target teams distribute
  for (int row = 0; row < 100; ++row) {
    int first = row * 1000;
#pragma omp parallel for
    for (int i = 0; i < 1000; ++i)
      ++visits[first + i];
  }
  // CHECK-NEXT: nested: 0 wrong
  report("nested", 100000);

#pragma omp target teams distribute parallel for collapse(2) dist_schedule(static, 77)
  for (int row = 0; row < 300; ++row)
    for (int i = 0; i < 301; ++i)
      ++visits[row * 301 + i];
  // CHECK-NEXT: collapsed: 0 wrong
  report("collapsed", 300 * 301);

#pragma omp target parallel for schedule(dynamic, 64)
  for (int i = 0; i < N; ++i)
    ++visits[i];
  // CHECK-NEXT: one team: 0 wrong
  report("one team", N);
}

static void bound_geometry(void) {
  int teams = 0, ran[8] = {0};
#pragma omp target teams num_teams(2) map(tofrom : teams)
  {
    ++ran[omp_get_team_num()];
    if (omp_get_team_num() == 0)
      teams = omp_get_num_teams();
  }
  // CHECK-NEXT: num_teams(2): 2
  // CHECK-NEXT: teams that ran: 1 1 0 0 0 0 0 0
  printf("num_teams(2): %d\n", teams);
  print_ints("teams that ran", ran, 8);

  int threads = 0;
#pragma omp target teams num_teams(1) thread_limit(3) map(tofrom : threads)
#pragma omp parallel
#pragma omp atomic
  ++threads;
  // CHECK-NEXT: thread_limit(3): {{[1-3]}}
  printf("thread_limit(3): %d\n", threads);

#pragma omp target map(from : teams, threads)
  teams = omp_get_num_teams(), threads = omp_get_num_threads();
  // CHECK-NEXT: plain target: 1 team, 1 thread
  printf("plain target: %d team, %d thread\n", teams, threads);
}

int main(void) {
  spread_loops();
  bound_geometry();
}
