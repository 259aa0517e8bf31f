// PTX's data types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ferry::ptx {

enum class Space : std::uint8_t { generic, registers, global, constant, shared, local, parameter };

struct Type {
  enum class Kind : std::uint8_t { bits, unsigned_integer, signed_integer, floating, brain_float, predicate };

  Kind kind = Kind::bits;
  /// The bits of one element.
  unsigned width = 0;
  /// 2 for packed types such as f16x2.
  unsigned elements = 1;

  unsigned total_width() const { return width * elements; }
  unsigned bytes() const { return total_width() / 8; }
  bool is_signed() const { return kind == Kind::signed_integer; }
  bool is_float() const { return kind == Kind::floating || kind == Kind::brain_float; }
  bool is_predicate() const { return kind == Kind::predicate; }
  bool operator==(const Type &) const = default;
};

/// These take a word without its dot, such as "u32" or "shared::cta".
std::optional<Type> parse_type(std::string_view word);
std::optional<Space> parse_space(std::string_view word);

} // namespace ferry::ptx
