#include "support/ptx/types.h"

#include <array>
#include <bit>
#include <charconv>

namespace ferry::ptx {

std::optional<Type> parse_type(std::string_view word) {
  using Kind = Type::Kind;
  if (word == "pred")
    return Type{Kind::predicate, 1};
  Type type;
  if (word.ends_with("x2")) {
    type.elements = 2;
    word.remove_suffix(2);
  }
  constexpr std::array<std::pair<std::string_view, Kind>, 5> prefixes{{{"bf", Kind::brain_float},
                                                                       {"b", Kind::bits},
                                                                       {"u", Kind::unsigned_integer},
                                                                       {"s", Kind::signed_integer},
                                                                       {"f", Kind::floating}}};
  for (const auto &[prefix, kind] : prefixes) {
    if (!word.starts_with(prefix))
      continue;
    type.kind = kind;
    const auto [end, error] = std::from_chars(word.begin() + prefix.size(), word.end(), type.width);
    const bool whole = error == std::errc() && end == word.end();
    if (whole && std::has_single_bit(type.width) && type.width >= 8 && type.width <= 128)
      return type;
    break;
  }
  return std::nullopt;
}

std::optional<Space> parse_space(std::string_view word) {
  if (word == "reg")
    return Space::registers;
  if (word == "global")
    return Space::global;
  if (word == "const")
    return Space::constant;
  if (word == "shared" || word == "shared::cta")
    return Space::shared;
  if (word == "local")
    return Space::local;
  if (word == "param" || word == "param::entry" || word == "param::func")
    return Space::parameter;
  return std::nullopt;
}

} // namespace ferry::ptx
