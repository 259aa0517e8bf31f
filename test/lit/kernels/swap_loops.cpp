// A library's own loop around a compare-and-swap loses no update, and returns each earlier value once.
// RUN: %run
#include "expect.h"

#include <cstdint>
#include <vector>

template <class Word, class Value, class Operation> Value fetch_and_apply(Value *place, Operation operation) {
  auto *word = reinterpret_cast<volatile Word *>(place);
  Word found = *word;
  Word assumed;
  do {
    assumed = found;
    const Value next = operation(__builtin_bit_cast(Value, assumed));
    found = __sync_val_compare_and_swap(word, assumed, __builtin_bit_cast(Word, next));
  } while (assumed != found);
  return __builtin_bit_cast(Value, found);
}

int main() {
  constexpr int count = 3000;
  std::vector<int> hits(count);
  int *hit = hits.data();
  double sum = 0;
  float rest = count;
  int least = 0;
  unsigned most = 0;
  std::uint64_t parity = 0;
#pragma omp target teams distribute parallel for map(sum, rest, least, most, parity, hit[0 : count])
  for (int i = 0; i < count; ++i) {
    ++hit[int(fetch_and_apply<std::uint64_t>(&sum, [](double old) { return old + 1; }))];
    fetch_and_apply<unsigned>(&rest, [](float old) { return old - 0.5F; });
    fetch_and_apply<unsigned>(&least, [i](int old) { return old < 7 - i ? old : 7 - i; });
    fetch_and_apply<unsigned>(&most, [i](unsigned old) { return old > 7U - i ? old : 7U - i; });
    fetch_and_apply<std::uint64_t>(&parity, [i](std::uint64_t old) { return old ^ (i + 1); });
  }
  EXPECT(sum, count);
  EXPECT(rest, count / 2);
  EXPECT(least, 8 - count);
  EXPECT(most, UINT32_MAX);
  EXPECT(parity, count);
  EXPECT(hits == std::vector<int>(count, 1), true);
  return failures != 0;
}
