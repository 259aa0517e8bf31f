#pragma once

#include "support/base/range.h"

#include <cstring>
#include <span>

namespace ferry {

/// Calls `visit(word, offset)` for each place in `bytes` that could hold a pointer. `start` is the address
/// that the bytes have in the program, which decides where those places are.
template <class Visit>
void for_each_aligned_word(Address start, std::span<const std::byte> bytes, Visit visit) {
  for (std::size_t at = next_congruent(start, 0, sizeof(Address)) - start;
       at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    visit(word, at);
  }
}

} // namespace ferry
