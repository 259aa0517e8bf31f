#pragma once

#include "support/processor/stream_copy.h"

#include <cstring>

namespace ferry {

enum class Stores : std::uint8_t {
  cached,
  /// Past the caches: for data too large to stay in them, this saves reading the destination first.
  streaming,
};

/// Copies between disjoint host ranges.
inline void host_copy(Address to, Address from, std::size_t size, Stores stores) {
  constexpr std::size_t least_worth_streaming = 4 * kib;
  if (stores == Stores::streaming && size >= least_worth_streaming)
    stream_copy(to, from, size);
  else
    std::memcpy(pointer_to(to), pointer_to(from), size);
}

} // namespace ferry
