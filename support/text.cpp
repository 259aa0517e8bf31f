#include "support/text.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>

namespace ferry {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

/// The length of the UTF-8 character that `text` starts with; 0 if it is invalid.
std::size_t character_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return 1;
  const std::size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  if (first < 0xc2 || first > 0xf4 || text.size() < length ||
      !std::ranges::all_of(text.substr(1, length - 1), continues_character))
    return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (first == 0xe0 && second < 0xa0) || (first == 0xf0 && second < 0x90);
  const bool not_a_character = (first == 0xed && second >= 0xa0) || (first == 0xf4 && second >= 0x90);
  return overlong || not_a_character ? 0 : length;
}

std::size_t characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

} // namespace

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0)
      quoted += "\\ufffd";
    else if (text[0] == '"' || text[0] == '\\')
      quoted += {'\\', text[0]};
    else if (static_cast<unsigned char>(text[0]) < ' ')
      quoted += fmt::format("\\u{:04x}", static_cast<int>(text[0]));
    else
      quoted += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return quoted + '"';
}

std::string format_seconds(double seconds) {
  constexpr std::array units{"ns", "us", "ms", "s"};
  double value = seconds * 1e9;
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return fmt::format("{:.{}f} {}", value,
                     unit == 0 || value >= 99.95 ? 0
                     : value >= 9.995            ? 1
                                                 : 2,
                     units.at(unit));
}

std::string wrap(std::string_view text, std::string_view first_indent, std::size_t width) {
  std::string lines(first_indent);
  const std::size_t indent = first_indent.size();
  for (std::size_t column = indent; !text.empty();) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (column > indent && column + 1 + characters(word) > width) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += characters(word);
  }
  return lines + '\n';
}

std::string indented(std::string_view text, std::string_view indent) {
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    result.append(indent).append(line).push_back('\n');
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return result;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t begin = 0; (begin = text.find_first_not_of(separators, begin)) != std::string_view::npos;)
    begin += parts.emplace_back(text.substr(begin, text.find_first_of(separators, begin) - begin)).size();
  return parts;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string &word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string demangle(std::string_view symbol) {
  if (symbol == "_QQmain") return "the main program";
  // Flang parts the lower-case names of modules and procedures with capitals.
  if (symbol.starts_with("_Q")) return std::string(symbol.substr(symbol.find_last_of("FMPQ") + 1));
  std::string name(symbol);
  if (!symbol.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      ::abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : name;
}

} // namespace ferry
