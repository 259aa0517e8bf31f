// Loops give what they would in sequence, whatever their nesting, schedule and team size.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -lm -o %t
// BUILD: %cc --no-cpu-image -O0 %s -lm -o %t.unoptimised
// RUN: %run
// RUN: %run.unoptimised
#include "expect.h"

#include <math.h>

enum { count = 1000 };

static void loop_constructs(void) {
  int hits[count] = {0};
  long sum = 0;
#pragma omp target map(hits, sum)
#pragma omp teams loop reduction(+ : sum)
  for (int i = 0; i < count; ++i)
    ++hits[i], sum += i;
#pragma omp target teams loop num_teams(3) thread_limit(40) map(hits)
  for (int i = 0; i < count; ++i)
    hits[i] += (int)cbrt(opaque(8));
#pragma omp target teams num_teams(2) map(hits)
  {
#pragma omp loop
    for (int i = 0; i < count / 2; ++i)
      hits[i] += 4;
#pragma omp loop
    for (int i = count / 2; i < count; ++i)
      hits[i] += 4;
  }
#pragma omp target map(hits)
#pragma omp teams loop
  for (int row = 0; row < 10; ++row)
#pragma omp parallel loop
    for (int i = 0; i < count / 10; ++i)
      hits[row * (count / 10) + i] += 8;
  for (int i = 0; i < count; ++i)
    EXPECT(hits[i], 15);
  EXPECT(sum, count * (count - 1) / 2);
}

static void last_values(int size) {
  int narrow = 0, inactive = 0, dynamic = 0, unmapped = 0, linear = 3, conditional = 0;
#pragma omp target teams map(narrow)
#pragma omp distribute parallel for num_threads(size) lastprivate(narrow)
  for (int i = 0; i < count; ++i)
    narrow = i;
#pragma omp target teams distribute parallel for if (parallel : size < 0) lastprivate(inactive) map(inactive)
  for (int i = 0; i < count; ++i)
    inactive = i;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(size) schedule(dynamic, 7)        \
    lastprivate(dynamic) map(dynamic)
  for (int i = 0; i < count; ++i)
    dynamic = i;
#pragma omp target parallel for num_threads(size) schedule(guided) lastprivate(unmapped) linear(linear : 2)
  for (int i = 0; i < count; ++i)
    unmapped = linear, linear += 2;
  for (int last = 700; last > 0; last -= 400) {
#pragma omp target parallel for num_threads(size) lastprivate(conditional : conditional)
    for (int i = 0; i < count; ++i)
      if (i <= last && i % 100 == 0)
        conditional = i;
    EXPECT(conditional, last);
  }
  EXPECT(narrow, count - 1);
  EXPECT(inactive, count - 1);
  EXPECT(dynamic, count - 1);
  EXPECT(unmapped, 3 + 2 * (count - 1));
  EXPECT(linear, 3 + 2 * count);
}

static void triangular_nest(int size) {
  int i = 0, k = 0, sum = 0;
#pragma omp target teams distribute parallel for thread_limit(size) collapse(2) lastprivate(k, i)            \
    reduction(+ : sum)
  for (i = 0; i < 10; ++i)
    for (k = i; k < 2 * i + 3; ++k)
      ++sum;
  EXPECT(sum, 75);
  EXPECT(i, 10);
  EXPECT(k, 21);
}

static void ordered_loops(int size) {
  int with[103], without[103], order[103], next = 0;
#pragma omp target parallel num_threads(size) map(with, without, order, next)
  {
#pragma omp for schedule(static) ordered nowait
    for (int i = 0; i < COUNT(with); ++i) {
      with[i] = omp_get_thread_num();
#pragma omp ordered
      order[i] = next++;
    }
#pragma omp for schedule(static)
    for (int i = 0; i < COUNT(with); ++i)
      without[i] = omp_get_thread_num();
  }
  for (int i = 0; i < COUNT(with); ++i)
    EXPECT(with[i], without[i]), EXPECT(order[i], i);
}

static void doacross(int size) {
  long paths[12][9];
  for (int i = 0; i < 12 * 9; ++i)
    paths[i / 9][i % 9] = 1;
#pragma omp target parallel for num_threads(size) ordered(2) map(paths)
  for (int i = 1; i < 12; ++i)
    for (int j = 1; j < 9; ++j) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      paths[i][j] = paths[i - 1][j] + paths[i][j - 1];
#pragma omp ordered depend(source)
    }
  EXPECT(paths[11][8], 75582);
}

static void scans(int size) {
  long inclusive[count], exclusive[count], first = 100, second = 100;
#pragma omp target map(inclusive, first)
#pragma omp parallel for num_threads(size) reduction(inscan, + : first)
  for (int i = 0; i < count; ++i) {
    first += 2;
#pragma omp scan inclusive(first)
    inclusive[i] = first;
  }
#pragma omp target parallel num_threads(size) map(exclusive, second)
#pragma omp for reduction(inscan, + : second)
  for (int i = 0; i < count; ++i) {
    exclusive[i] = second;
#pragma omp scan exclusive(second)
    second += 2;
  }
  for (int i = 0; i < count; ++i)
    EXPECT(inclusive[i], 102 + 2 * i), EXPECT(exclusive[i], 100 + 2 * i);
  EXPECT(first + second, 2 * (100 + 2 * count));
}

static void copyprivate(int size) {
  int wrong = 0;
#pragma omp target teams num_teams(2) thread_limit(size) reduction(+ : wrong)
#pragma omp parallel reduction(+ : wrong)
  for (int round = 0; round < 3; ++round) {
    char letter = 0;
    double values[70] = {0};
#pragma omp single copyprivate(letter, values)
    letter = (char)('a' + round), values[69] = omp_get_team_num() + 0.5;
    wrong += letter != 'a' + round || values[69] != omp_get_team_num() + 0.5;
  }
  EXPECT(wrong, 0);
}

/// Each thread waits for the next of its own warp.
static void spin_on_flag(int size) {
  int turn = 0, threads = 0;
#pragma omp target parallel num_threads(size) map(turn, threads)
  {
    int seen;
    do {
#pragma omp atomic read
      seen = turn;
    } while (seen != omp_get_num_threads() - 1 - omp_get_thread_num());
    if (seen == 0)
      threads = omp_get_num_threads();
#pragma omp atomic write
    turn = seen + 1;
  }
  EXPECT(turn, threads);
}

int main(void) {
  loop_constructs();
  FOR_TEAM_SIZES(size)
  last_values(size), triangular_nest(size), ordered_loops(size), doacross(size), scans(size),
      copyprivate(size), spin_on_flag(size);
  return failures != 0;
}
