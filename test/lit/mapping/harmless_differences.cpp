// The host and the GPU may differ in what does not pass between them, and in what no kernel looks at.
// REQUIRES: x86-64
// BUILD: %cxx -std=c++20 -mavx -funique-internal-linkage-names %s -o %t
// RUN: %run
#include "expect.h"

#include <cstdarg>

#ifdef __NVPTX__
#define ALIGNMENT 8
struct Space {};
#else
#define ALIGNMENT 64
struct HostSpace {};
using Space = HostSpace;
#endif

struct alignas(ALIGNMENT) Vector {
  double parts[3];
};

struct Key {
#ifndef __NVPTX__
  long origin;
#endif
  int value;
};
#ifdef __NVPTX__
static_assert(sizeof(Key) == sizeof(int));
#endif

struct State : Space {
  va_list arguments;
  int count;
};

struct View {
#ifdef __NVPTX__
  void *padding[2];
#else
  long owner;
  double age;
#endif
  int length;
};

// Only the host has this.
int slow_square(int number);

static int square(int number) {
#ifdef __AVX__
  return slow_square(number);
#else
  return number * number;
#endif
}

int main() {
  State state{};
  state.count = 3;
  View view{};
  view.length = 20;
  double result = 0;
#pragma omp target map(from : result) map(to : state, view)
  {
    const Vector vector{{100, 200, 300}};
    Key key{};
    key.value = state.count;
    result = vector.parts[1] + view.length + square(key.value);
  }
  EXPECT(result, 229);
  return failures != 0;
}

#ifndef __NVPTX__
int slow_square(int number) { return number * number; }
#endif
