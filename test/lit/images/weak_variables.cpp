// A variable that a header defines is one variable on the device too, whichever libraries include the header.
// BUILD: %cxx -DLIBRARY=first_step -shared -fPIC %s -Wl,-soname,%basename_t.tmp.first.so -o %t.first.so
// BUILD: %cxx -DLIBRARY=second_step -shared -fPIC %s -Wl,-soname,%basename_t.tmp.second.so -o %t.second.so
// BUILD: %cxx %s %t.first.so %t.second.so -Wl,-rpath,'$ORIGIN' -o %t
// UNSUPPORTED: remote && cpu
// RUN: %run
#include "expect.h"

struct Buffer {
  Buffer() : cell(new int(5)) {}
  Buffer(const Buffer &) = delete;
  ~Buffer() { delete cell; }
  int *cell;
};

#pragma omp begin declare target
template <class T> struct Table {
  static T values[4];
};
template <class T> T Table<T>::values[4] = {7};
inline long count = 0;
inline Buffer buffer;
#pragma omp end declare target

static int step() {
  int cell = 0;
#pragma omp target teams distribute parallel for map(from : cell)
  for (int i = 0; i < 4; ++i) {
    Table<int>::values[i] += i + 1;
    if (i == 0) {
      count = 10 * count + 1;
      cell = ++*buffer.cell;
    }
  }
  return cell;
}

#ifdef LIBRARY
int LIBRARY() { return step(); }
#else
int first_step();
int second_step();

int main() {
  count = 2;
#pragma omp target update to(count)
  EXPECT(step(), 6);
  EXPECT(first_step(), 7);
  EXPECT(second_step(), 8);
#pragma omp target update from(count, Table<int>::values)
  EXPECT(count, 2111);
  EXPECT(Table<int>::values[0], 10);
  EXPECT(Table<int>::values[3], 12);
  return failures != 0;
}
#endif
