#include "runtime/mapping/source_text.h"

#include "support/base/error.h"
#include "support/base/kernel_name.h"
#include "support/base/text.h"
#include "support/base/values.h"

#include <charconv>
#include <utility>

namespace ferry {
namespace {

using Text = std::string_view;

unsigned leading_number(Text text) {
  unsigned number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// ";first;second;line;column;;". Either name may itself hold a semicolon, so they stay together.
struct Fields {
  Text names;
  unsigned line = 0;

  explicit Fields(const char *string) {
    Text text = string != nullptr ? string : "";
    if (!text.starts_with(';') || !text.ends_with(";;") || text.size() < 4)
      return;
    text = text.substr(1, text.size() - 3);
    text = text.substr(0, text.rfind(';'));
    const std::size_t before_line = text.rfind(';');
    if (before_line == Text::npos)
      return;
    names = text.substr(0, before_line);
    line = leading_number(text.substr(before_line + 1));
  }
};

/// Where a compiler has no name, clang writes "unknown" and flang a location in the form "loc(...)".
std::string known(Text name) {
  return name == "unknown" || name.starts_with("loc(") ? "" : std::string(name);
}

/// Clang prints an integer in decimal, whatever the source had, with the suffix of its type.
std::optional<std::size_t> read_integer(Text text) {
  return parse_count(text.substr(0, text.find_last_not_of("UL") + 1));
}

/// `text` is what stands between the brackets, with nested brackets left out. Clang prints a space after the
/// colon of a conditional, and none after a section's.
Subscript read_subscript(Text text) {
  std::size_t singles = 0;
  std::size_t doubles = 0;
  std::size_t last_part = 0;
  for (std::size_t at = 0; (at = text.find(':', at)) != Text::npos;) {
    const std::size_t first = std::exchange(at, std::min(text.find_first_not_of(':', at), text.size()));
    if (at - first > 2)
      return {true, std::nullopt};
    if (text.substr(at).starts_with(' '))
      continue;
    ++(at - first == 1 ? singles : doubles);
    if (at - first == 1 || singles == 0)
      last_part = at;
  }
  const std::optional<std::size_t> number = read_integer(text.substr(last_part));
  if (singles != 0)
    return {true, singles == 1 ? 1 : number};
  // "a::b" is either a name in a scope or a section without a length.
  return doubles != 0 ? Subscript{number.has_value(), number} : Subscript{.is_zero = number == 0U};
}

} // namespace

std::string SourcePlace::describe() const {
  if (!file.empty())
    return fmt::format("{}:{}", file, line);
  return line != 0 ? fmt::format("{}, line {}", function, line) : function;
}

SourcePlace read_place(const char *location, const char *kernel) {
  const Fields fields(location);
  const std::size_t split = fields.names.rfind(';');
  SourcePlace place{known(fields.names.substr(0, split)), known(fields.names.substr(split + 1)), fields.line};
  if (kernel == nullptr)
    return place;
  SourcePlace named = read_kernel_symbol(kernel);
  if (place.file.empty())
    return named;
  // Only the symbol has the arguments of a template.
  if (named.line != 0)
    place.function = std::move(named.function);
  return place;
}

std::string read_expression(const char *name) {
  if (name != nullptr && *name != ';')
    return demangle(name);
  const Text names = Fields(name).names;
  std::size_t split = names.find(';');
  while (split != Text::npos && split != 0 && names.substr(split - 1, 3) == "';'")
    split = names.find(';', split + 1);
  const Text first = names.substr(0, split);
  const Text last = names.substr(names.rfind(';') + 1);
  // Clang writes the expression and then the file, and flang the other way round.
  const bool file_first = last.find_first_of("./") == Text::npos && first.find('.') != Text::npos;
  return known(file_first ? last : first);
}

std::vector<Subscript> read_subscripts(const char *name) {
  const std::string expression = read_expression(name);
  if (expression.find_first_of("'\"") != Text::npos)
    return {};
  std::vector<Subscript> subscripts;
  std::string text;
  int depth = 0;
  for (const char c : Text(expression).substr(std::min(expression.find('['), expression.size()))) {
    if (depth == 0 && c != '[')
      return {};
    if (c == '[' || c == '(')
      ++depth;
    if (depth == 1 && c != '[' && c != ']')
      text += c;
    if ((c == ']' || c == ')') && --depth == 0)
      subscripts.push_back(read_subscript(std::exchange(text, {})));
    // What is nested stands as one character, so that "2 * (n)" is not taken for a number.
    if (depth == 2 && (c == '[' || c == '('))
      text += c;
  }
  return subscripts;
}

std::string quote_expression(const char *name, const std::string &unnamed) {
  const std::string expression = read_expression(name);
  return expression.empty() ? unnamed : "'" + expression + "'";
}

std::string advise_debug_information(const char *location) {
  return read_place(location).file.empty()
             ? help("compile with -g or -gline-tables-only to see names and lines")
             : "";
}

SourcePlace read_kernel_symbol(const char *symbol) {
  KernelName name = read_kernel_name(symbol);
  return {.function = std::move(name.function), .line = name.line};
}

} // namespace ferry
