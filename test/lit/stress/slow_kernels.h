// Kernels that are slow enough to be caught unfinished, and the ways to run a scenario that uses them.
#pragma once

#include "dice.h"
#include "expect.h"

using Word = unsigned;

extern "C" void *llvm_omp_target_alloc_host(size_t size, int device);
extern "C" void *llvm_omp_target_alloc_shared(size_t size, int device);

#pragma omp begin declare target
/// A chain of 20,000 operations that has no closed form.
static inline Word slow(Word x) {
  for (Word i = 0; i < 5000; ++i)
    x = (x ^ x >> 15) * 2654435761u + i;
  return x;
}

/// Gives `slow(x)` if both words still are `x`. The address depends on the chain, so the load comes last.
static inline Word slow_then_read(Word x, const Word *pair) {
  const Word result = slow(x);
  return result + pair[result % 2] - x;
}
#pragma omp end declare target

static inline void set_pair(Word *pair, Word value) {
  pair[0] = value;
  pair[1] = value;
}

constexpr size_t capacity = 1 << 18;
static Word *pageable;
static Word *pinned;
static Word *managed;
static Word *on_device;

// These stay mapped, so that a kernel which names them has no download to wait for.
static Word kept[2];
static Word tally[2];
static Word *links[1];

static inline void set_up() {
  pageable = (Word *)calloc(capacity, sizeof(Word));
  pinned = (Word *)llvm_omp_target_alloc_host(capacity * sizeof(Word), DEVICE);
  managed = (Word *)llvm_omp_target_alloc_shared(capacity * sizeof(Word), DEVICE);
  on_device = (Word *)omp_target_alloc(sizeof(Word), DEVICE);
#pragma omp target enter data map(to : kept, tally, links)
}

static inline Word fetch() {
#pragma omp target update from(kept)
  return kept[0];
}

static inline Word fetch_by_kernel() {
  Word seen;
#pragma omp target map(from : seen)
  seen = kept[0];
  return seen;
}

/// `cell` is pinned or managed memory, and `links[0]` points to it on both sides.
#define SCENARIO(name) [[gnu::always_inline]] static inline Word name(Word x, Word *cell, bool follows)

// These are macros so that the constructs and the host code are in one function, whatever is inlined.
#define WRITE_CELL(value) _Pragma("omp target is_device_ptr(cell)") cell[0] = slow(value)
#define WRITE_KEPT(value) _Pragma("omp target") kept[0] = slow(value)

/// Gives the compiler a next construct, to which it might move the wait.
#define FOLLOW_AND_RETURN(value)                                                                             \
  const Word result = value;                                                                                 \
  if (follows) {                                                                                             \
    _Pragma("omp target") tally[0] = tally[0] * 3 + result;                                                  \
  }                                                                                                          \
  return result

using Scenario = Word(Word x, Word *cell, bool follows);

/// Bit `i` of `mask` says whether a second kernel follows in round `i`.
struct Plan {
  int rounds;
  unsigned mask;
};

/// A plan that is known when compiling gives a straight line, or a loop without conditions.
template <Scenario scenario> [[gnu::noinline]] static Word run_plan(Word x, Word *cell, Plan plan) {
  if (plan.rounds == 1 && plan.mask == 0)
    return scenario(x, cell, false);
  if (plan.rounds == 2 && plan.mask == 3)
    return scenario(scenario(x, cell, true), cell, true);
  if (plan.mask == 0) {
    for (int round = 0; round < plan.rounds; ++round)
      x = scenario(x, cell, false);
    return x;
  }
  for (int round = 0; round < plan.rounds; ++round)
    x = scenario(x, cell, plan.mask >> round & 1);
  return x;
}

struct Entry {
  const char *name;
  Word (*run)(Word x, Word *cell, Plan plan);
};

#define ENTRY(scenario) {#scenario, run_plan<scenario>}

/// The model runs last, since its time would let the kernels finish.
static inline void run_and_check(const Entry &entry, Dice &dice, long step) {
  const int rounds = 2 + dice.below(4);
  const Plan plans[] = {{1, 0}, {2, 3}, {rounds, 0}, {rounds, (unsigned)dice.below(32)}};
  const Plan plan = plans[dice.below(COUNT(plans))];
  Word x = dice.below(size_t{1} << 32);
  Word wanted_tally = tally[0];
  links[0] = dice.below(2) == 0 ? pinned : managed;
#pragma omp target update to(links)
  const Word got = entry.run(x, links[0], plan);
#pragma omp target update from(tally)
  for (int round = 0; round < plan.rounds; ++round) {
    x = slow(x);
    if (plan.mask >> round & 1)
      wanted_tally = wanted_tally * 3 + x;
  }
  if ((got != x || tally[0] != wanted_tally) && failures++ < 20)
    printf("ferry: %s differs from the model at step %ld, with %d rounds, mask %u and %s memory\n",
           entry.name, step, plan.rounds, plan.mask, links[0] == pinned ? "pinned" : "managed");
}
