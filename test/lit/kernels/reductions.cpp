// Reductions of any size and alignment, of sections whose length is not a constant, and of classes.
// REQUIRES: gpu
// BUILD: %cxx --no-cpu-image %s -o %t
// RUN: %run
// RUN: env LIBOMPTARGET_HEAP_SIZE=3M %run
#include "expect.h"

namespace {

constexpr int count = 3000;

struct Odd {
  unsigned char bytes[3];
};
struct alignas(64) Aligned {
  long value, misplaced;
};

/// Its sum is on the heap, and it points at itself.
class Owner {
public:
  Owner() = default;
  Owner(const Owner &) = delete;
  Owner &operator=(const Owner &) = delete;
  ~Owner() { delete sum_; }
  void add(long value) const { *sum_ += self_ == this ? value : -1; }
  long sum() const { return *sum_; }

private:
  long *sum_ = new long(0);
  const Owner *self_ = this;
};

void combine(Odd &total, const Odd &part) {
  for (int index = 0; index < 3; ++index)
    total.bytes[index] += part.bytes[index];
}
void combine(Aligned &total, const Aligned &part) {
  total.value += part.value;
  total.misplaced +=
      part.misplaced + (reinterpret_cast<uintptr_t>(&total) | reinterpret_cast<uintptr_t>(&part)) % 64;
}
#pragma omp declare reduction(add : Odd, Aligned : combine(omp_out, omp_in)) initializer(omp_priv = {})
#pragma omp declare reduction(add:Owner : omp_out.add(omp_in.sum()))

void small_items(int size) {
  Odd odd{};
  Aligned aligned{};
  char letters[5] = {};
  short middles[300] = {};
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(size)                             \
    reduction(add : odd, aligned) reduction(+ : letters, middles)
  for (int i = 0; i < count; ++i)
    ++odd.bytes[i % 3], ++aligned.value, letters[i % 5] += i < 50, ++middles[i % 300];
  for (const int byte : odd.bytes)
    EXPECT(byte, count / 3 % 256);
  for (const int letter : letters)
    EXPECT(letter, 10);
  for (const int middle : middles)
    EXPECT(middle, count / 300);
  EXPECT(aligned.value, count);
  EXPECT(aligned.misplaced, 0);
}

/// In the small heap, the teams take turns.
void large_arrays(int size) {
  const int bins = opaque(48);
  static double histogram[50];
  static int fixed[1500], table[4][6];
  memset(histogram, 0, sizeof histogram), memset(fixed, 0, sizeof fixed), memset(table, 0, sizeof table);
  double *counts = histogram;
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(9) thread_limit(size) map(counts[ : 50])          \
    reduction(+ : counts[2 : bins], sum, fixed)
  for (int i = 0; i < count; ++i)
    ++counts[2 + i % bins], sum += i, ++fixed[i % 1500];
  for (int bin = 0; bin < 50; ++bin)
    EXPECT(histogram[bin], bin < 2 ? 0 : (count - (bin - 2) + bins - 1) / bins);
  for (const int hits : fixed)
    EXPECT(hits, 2);
  EXPECT(sum, count * (count - 1) / 2);

  const int rows = opaque(3);
#pragma omp target parallel num_threads(size) map(table)
  for (int round = 0; round < 2; ++round)
#pragma omp for reduction(max : table[1 : rows][ : ])
    for (int i = 0; i < 18; ++i)
      table[1 + i / 6][i % 6] = i + round;
  for (int i = 0; i < 24; ++i)
    EXPECT(table[i / 6][i % 6], i < 6 ? 0 : i - 5);
}

void objects(int size) {
  long sum = 0;
#pragma omp target teams num_teams(3) thread_limit(size) reduction(+ : sum)
  {
    Owner total;
#pragma omp parallel for reduction(add : total)
    for (int i = 0; i < 100; ++i)
      total.add(i);
    sum += total.sum();
  }
  EXPECT(sum, 3 * 4950);
}

void in_simd_loop() {
  double pair[2] = {};
#pragma omp target map(pair)
#pragma omp simd simdlen(4) reduction(+ : pair)
  for (int i = 0; i < 100; ++i)
    pair[i / 8 % 2] += 1;
  EXPECT(pair[0], 52);
  EXPECT(pair[1], 48);
}

} // namespace

int main() {
  FOR_TEAM_SIZES(size) small_items(size), large_arrays(size), objects(size);
  in_simd_loop();
  return failures != 0;
}
