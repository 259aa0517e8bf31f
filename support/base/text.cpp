#include "support/base/text.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

namespace ferry {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

std::size_t characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

/// The length of a function's own template argument, with its brackets, if it is one short name, such as a
/// functor's. Otherwise 0.
std::size_t measure_plain_arguments(std::string_view text) {
  constexpr std::size_t longest = 40;
  const std::size_t end = text.find_first_of("<>(), ", 1);
  return text.starts_with('<') && end < longest && text.substr(end).starts_with(">(") ? end + 1 : 0;
}

} // namespace

std::string format_seconds(double seconds) {
  constexpr std::array units{"ns", "us", "ms", "s"};
  double value = seconds * 1e9;
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit)
    value /= 1000;
  return fmt::format("{:.{}f} {}", value,
                     unit == 0 || value >= 99.95 ? 0
                     : value >= 9.995            ? 1
                                                 : 2,
                     units.at(unit));
}

std::string format_count(std::size_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty())
    return fmt::format("{} {}", count, plural);
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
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
  for (const std::string &word : words)
    text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string short_function_name(std::string_view signature) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  constexpr std::string_view word = "operator";
  constexpr std::string_view symbols = "<>=+-*/%&|^!~,[]";
  std::string name;
  bool has_parameters = false;
  for (int depth = 0; !signature.empty();) {
    std::size_t taken = 1;
    const char next = signature.front();
    if (signature.starts_with(anonymous)) {
      taken = anonymous.size();
    } else if (depth == 0 && name.ends_with(word) &&
               (signature.starts_with("()") || symbols.find(next) != std::string_view::npos)) {
      taken =
          signature.starts_with("()") ? 2 : std::min(signature.find_first_not_of(symbols), signature.size());
      name += signature.substr(0, taken);
    } else if (const std::size_t length = depth == 0 ? measure_plain_arguments(signature) : 0; length != 0) {
      taken = length;
      name += signature.substr(0, taken);
    } else if (next == '<' || next == '(') {
      has_parameters = has_parameters || (depth == 0 && next == '(');
      ++depth;
    } else if (next == '>' || next == ')') {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0 && signature.starts_with(" const") && has_parameters) {
      taken = std::string_view(" const").size();
    } else if (depth == 0) {
      name += next;
    }
    signature.remove_prefix(taken);
  }
  // Only a template's name has the result type in front. The space in `operator int` is part of the name.
  const std::size_t space = name.substr(0, name.find(word)).rfind(' ');
  return has_parameters && space != std::string::npos ? name.substr(space + 1) : name;
}

std::string demangle(std::string_view symbol) {
  if (symbol == "_QQmain")
    return "the main program";
  // Flang separates the lower-case names of modules and procedures with capitals.
  if (symbol.starts_with("_Q"))
    return std::string(symbol.substr(symbol.find_last_of("FMPQ") + 1));
  std::string name(symbol);
  if (!symbol.starts_with("_Z"))
    return name;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      ::abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : name;
}

} // namespace ferry
