// Turns values, and the program's own names, into text for people.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

/// Three significant digits: `850 ns`, `12.3 us`, `1.50 s`.
std::string format_seconds(double seconds);

/// `1 byte`, `2 bytes`. `plural` is needed only where it is not the noun with an s.
std::string format_count(std::size_t count, std::string_view noun, std::string_view plural = {});

/// Breaks `text` at spaces into lines of at most `width` characters, each of which ends with a newline. A
/// longer word stays whole.
std::string wrap(std::string_view text, std::string_view first_indent, std::size_t width);

/// Puts `indent` before each line, and ends the last line with a newline.
std::string indented(std::string_view text, std::string_view indent);

/// The parts of `text` between any of the `separators`, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string join(std::span<const std::string> words, std::string_view separator);

/// A demangled function without its result, parameters and template arguments: `Grid::sweep`.
std::string short_function_name(std::string_view signature);

/// A symbol of C++ or Fortran as the source names it; any other as it is.
std::string demangle(std::string_view symbol);

} // namespace ferry
