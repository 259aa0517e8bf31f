#include "runtime/mapping/clauses.h"

#include <fmt/core.h>

namespace ferry {

std::string MapItem::expression() const {
  if (origin == nullptr || *origin != ';') return {};
  const std::string_view fields = origin + 1;
  const std::string_view text = fields.substr(0, fields.find(';'));
  return text == "unknown" ? "" : std::string(text);
}

std::string MapItem::describe() const {
  const std::string bytes = fmt::format("{} bytes at {:#x}", range.size, range.begin);
  const std::string text = expression();
  return text.empty() ? "the item of " + bytes : fmt::format("'{}' ({})", text, bytes);
}

} // namespace ferry
