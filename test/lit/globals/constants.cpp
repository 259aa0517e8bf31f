// Device functions may take the addresses of constants that are not `declare target`.
// BUILD: %cxx -std=c++20 -DOTHER -c %s -o %t.o && %cxx -std=c++20 %s %t.o -o %t
// RUN: %run
#include "expect.h"

#include <algorithm>
#include <array>
#include <numbers>

template <class Type> inline constexpr char tag = 0;
static const int own[] = {
#ifdef OTHER
    10, 20
#else
    1, 2
#endif
};

#pragma omp begin declare target
const void *tag_of_other_file();
int own_of_other_file(int index);
#pragma omp end declare target

#ifdef OTHER
const void *tag_of_other_file() { return &tag<int>; }
int own_of_other_file(int index) { return own[index]; }
#else
struct Species {
  static constexpr std::array<double, 3> weights{2, 32, 18};
};
const double proton = 938;
constexpr const double *masses[] = {&proton, &Species::weights[1]};

static double weight(int index) { return Species::weights[index] + Species().weights[index]; }
static double mass(int index) { return *masses[index]; }
static double limit(double angle) { return std::min(angle, std::numbers::pi); }
static int own_of_this_file(int index) { return own[index]; }
static bool has_one_address() { return tag_of_other_file() == &tag<int>; }

int main() {
  const int one = opaque(1);
  double results[6];
#pragma omp target map(from : results)
  {
    results[0] = weight(one + 1);
    results[1] = mass(one - 1) + mass(one);
    results[2] = limit(4 * one);
    results[3] = own_of_this_file(one);
    results[4] = own_of_other_file(one);
    results[5] = has_one_address();
  }
  const double wanted[] = {36, 970, std::numbers::pi, 2, 20, 1};
  for (int i = 0; i < 6; ++i)
    EXPECT(results[i], wanted[i]);
  return failures != 0;
}
#endif
