#include "runtime/mapping/clauses.h"

#include "runtime/mapping/source_text.h"

#include <fmt/format.h>

namespace ferry {

std::string describe_variable(const char *name, Range range) {
  const std::string bytes = fmt::format("{} bytes at {:#x}", range.size, range.begin);
  const std::string text = read_expression(name);
  return text.empty() ? "the item of " + bytes : fmt::format("'{}' ({})", text, bytes);
}

} // namespace ferry
