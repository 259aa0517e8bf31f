// Recursion, and structs that are passed by value.
// RUN: %run
#include "expect.h"

struct Node {
  const struct Node *parent;
  int value;
};
struct Table {
  double weights[6];
  int count;
};

#pragma omp begin declare target
static int sum_of_chain(const struct Node *parent, int depth) {
  const struct Node own = {parent, depth};
  if (depth > 0)
    return sum_of_chain(&own, depth - 1);
  int sum = 0;
  for (const struct Node *node = &own; node != NULL; node = node->parent)
    sum += node->value;
  return sum;
}

static void count_down(int *outer, int depth) {
  int own = depth;
  if (depth > 0)
    count_down(&own, depth - 1);
  *outer += own;
}

__attribute__((noinline)) static int common_divisor(int a, int b) {
  return b == 0 ? a : common_divisor(b, a % b);
}

static double weight(struct Table table, int index) { return table.weights[index % table.count]; }
__attribute__((noinline)) static double two_weights(struct Table table, int index) {
  return weight(table, index) + weight(table, index + 1);
}
#pragma omp end declare target

int main(void) {
  const struct Table table = {{1, 2, 4, 8, 16, 32}, opaque(6)};
  int chains[40], counts[40], divisors[40];
  double weights[40];
#pragma omp target teams distribute parallel for map(from : chains, counts, divisors, weights)               \
    firstprivate(table)
  for (int i = 0; i < 40; ++i) {
    chains[i] = sum_of_chain(NULL, i % 20);
    counts[i] = 0;
    count_down(&counts[i], i % 20);
    divisors[i] = common_divisor(24, i + 1);
    weights[i] = two_weights(table, i) + weight(table, i);
  }
  for (int i = 0; i < 40; ++i) {
    EXPECT(chains[i], i % 20 * (i % 20 + 1) / 2);
    EXPECT(counts[i], chains[i]);
    EXPECT(divisors[i], common_divisor(24, i + 1));
    EXPECT(weights[i], (2 << i % 6) + (1 << (i + 1) % 6));
  }
  return failures != 0;
}
