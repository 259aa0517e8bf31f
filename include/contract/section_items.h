// How Ferry's front-end plugin describes a section with gaps, among the items of a `target update`.
//
// The first item starts at the section's first byte, and its size is `section_mark` plus the number of items
// that follow. Each of those is a dimension, from the outermost: its start is the stride in bytes, and its
// size the count. The last dimension runs over the bytes of one element.
#pragma once

#include <cstdint>

namespace ferry::abi {

/// No size that a program computes comes near it.
constexpr std::int64_t section_mark = INT64_MIN + 0x5ec7'0000;
constexpr std::int64_t most_section_items = 0xffff;

} // namespace ferry::abi
