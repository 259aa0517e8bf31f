#include "support/base/values.h"

#include "support/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <vector>

namespace ferry {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos)
    return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::optional<std::size_t> parse_digits(std::string_view text, int base) {
  std::size_t value = 0;
  const char *end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.begin(), end, value, base);
  if (error != std::errc{} || stop != end)
    return std::nullopt;
  return value;
}

std::optional<std::size_t> parse_unit(std::string_view text) {
  if (text.empty() || text == "b" || text == "byte" || text == "bytes")
    return 1;
  const std::size_t power = std::string_view("kmgt").find(text.front());
  const std::string_view rest = text.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "i" || rest == "ib"))
    return std::nullopt;
  return std::size_t{1} << (10 * (power + 1));
}

} // namespace

std::string_view unquoted(std::string_view text) {
  text = trimmed(text);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return quoted ? trimmed(text.substr(1, text.size() - 2)) : text;
}

std::string normalized(std::string_view text) {
  // Text copied from a web page has no-break spaces.
  std::string spaced(text);
  for (std::size_t at = 0; (at = spaced.find("\u00a0", at)) != std::string::npos;)
    spaced[at] = spaced[at + 1] = ' ';
  std::string lower(unquoted(spaced));
  for (char &c : lower)
    if (c >= 'A' && c <= 'Z')
      c = static_cast<char>(c - 'A' + 'a');
  return lower;
}

std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = normalized(text);
  if (word == "on" || word == "true" || word == "yes" || word == "1")
    return true;
  if (word == "off" || word == "false" || word == "no" || word == "0")
    return false;
  return std::nullopt;
}

std::optional<std::size_t> parse_count(std::string_view text) {
  const std::string word = normalized(text);
  std::string_view digits = word;
  if (digits.starts_with('+'))
    digits.remove_prefix(1);
  return digits.starts_with("0x") ? parse_digits(digits.substr(2), 16) : parse_digits(digits, 10);
}

std::optional<std::size_t> parse_size(std::string_view text) {
  if (const auto plain = parse_count(text))
    return plain;
  const std::string word = normalized(text);
  const char *end = word.data() + word.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(word.data(), end, number);
  if (error != std::errc{})
    return std::nullopt;
  const auto unit = parse_unit(trimmed({stop, end}));
  if (!unit)
    return std::nullopt;
  const double bytes = number * static_cast<double>(*unit);
  // "8.192" is likelier to hold a thousands separator than to mean 8 bytes, so a fraction needs a unit.
  const bool fraction_of_a_byte = *unit == 1 && word.find('.') != std::string::npos;
  if (!(bytes >= 0 && bytes < 0x1p63) || fraction_of_a_byte)
    return std::nullopt;
  return static_cast<std::size_t>(bytes);
}

std::string format_size(std::size_t bytes) {
  if (bytes < 1024)
    return format_count(bytes, "byte");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; ++unit)
    value /= 1024;
  return fmt::format("{:.4g} {}", value, units.at(unit));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

} // namespace ferry
