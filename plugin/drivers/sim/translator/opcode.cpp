#include "plugin/drivers/sim/translator/opcode.h"

#include <algorithm>

namespace ferry::sim {

Opcode::Opcode(std::string_view text) : name(text.substr(0, text.find('.'))) {
  for (text.remove_prefix(name.size()); !text.empty();) {
    const std::string_view word = text.substr(1, text.find('.', 1) - 1);
    text.remove_prefix(word.size() + 1);
    if (const std::optional<ptx::Type> parsed = ptx::parse_type(word))
      types.push_back(*parsed);
    else
      modifiers_.push_back(word);
  }
}

bool Opcode::take(std::string_view modifier) { return std::erase(modifiers_, modifier) != 0; }

std::optional<std::size_t> Opcode::take_one_of(std::initializer_list<std::string_view> choices) {
  for (const std::string_view &choice : choices)
    if (take(choice))
      return &choice - choices.begin();
  return std::nullopt;
}

std::size_t Opcode::choose(std::initializer_list<std::string_view> choices) {
  if (const std::optional<std::size_t> position = take_one_of(choices))
    return *position;
  throw Unsupported();
}

void Opcode::drop(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers)
    take(modifier);
}

ptx::Space Opcode::take_space() {
  const auto word =
      std::ranges::find_if(modifiers_, [](auto modifier) { return ptx::parse_space(modifier).has_value(); });
  if (word == modifiers_.end())
    return ptx::Space::generic;
  const ptx::Space space = *ptx::parse_space(*word);
  modifiers_.erase(word);
  return space;
}

void Opcode::require_all_taken() const {
  if (!modifiers_.empty())
    throw Unsupported();
}

ptx::Type Opcode::type(std::size_t index) const {
  if (index >= types.size())
    throw Unsupported();
  return types[index];
}

} // namespace ferry::sim
