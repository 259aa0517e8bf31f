// A seeded sequence for each thread, so that a failure repeats.
#pragma once

#include "support.h"

struct Dice {
  uint64_t state;
  size_t below(size_t bound) {
    return (state = state * 6364136223846793005u + 1442695040888963407u) / 65536 % bound;
  }
};
