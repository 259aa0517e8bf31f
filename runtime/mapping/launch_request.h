#pragma once

#include <array>
#include <cstdint>

namespace ferry {

/// What a target construct says of its grid; 0 wherever it says nothing.
struct LaunchRequest {
  std::array<std::uint32_t, 3> teams{};
  std::array<std::uint32_t, 3> threads{};
  std::uint64_t trip_count = 0;
  std::uint32_t shared_bytes = 0;
};

} // namespace ferry
