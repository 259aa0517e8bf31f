#include "support/base/kernel_name.h"

#include "support/base/text.h"

#include <charconv>

namespace ferry {
namespace {

/// A template's arguments and a function's parameters can run to pages. A long name loses the deepest of
/// them.
std::string shorten(const std::string &name) {
  constexpr std::size_t longest = 120;
  constexpr int deepest = 3;
  std::string text = name;
  for (int kept = deepest; kept >= 0 && text.size() > longest; --kept) {
    text.clear();
    int depth = 0;
    for (const char letter : name) {
      depth -= (letter == '>' || letter == ')') && depth > 0 ? 1 : 0;
      if (depth <= kept)
        text += letter;
      if ((letter == '<' || letter == '(') && depth++ == kept)
        text += "...";
    }
  }
  return text;
}

} // namespace

// __omp_offloading_<device>_<file>_<function>_l<line>, and perhaps a count.
KernelName read_kernel_name(std::string_view symbol) {
  constexpr std::string_view prefix = "__omp_offloading_";
  if (!symbol.starts_with(prefix))
    return {demangle(symbol)};
  std::string_view text = symbol.substr(prefix.size());
  for (int field = 0; field < 2; ++field)
    text.remove_prefix(text.find('_') + 1);
  const std::size_t mark = text.rfind("_l");
  if (mark == std::string_view::npos)
    return {std::string(symbol)};
  KernelName name{shorten(demangle(text.substr(0, mark)))};
  std::from_chars(text.data() + mark + 2, text.data() + text.size(), name.line);
  return name;
}

} // namespace ferry
