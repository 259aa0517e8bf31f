#pragma once

#include "support/base/error.h"
#include "support/ptx/types.h"

#include <vector>

namespace ferry::sim {

/// The instruction that is being translated is one that the simulator lacks. The text, if any, says why.
class Unsupported : public Error {
public:
  explicit Unsupported(const std::string &reason = "") : Error(reason) {}
};

/// An opcode, split into its name, types and modifiers. A handler takes each modifier that it understands,
/// and one that is left over makes the instruction unsupported. So none is ever ignored by accident.
class Opcode {
public:
  Opcode() = default;
  explicit Opcode(std::string_view text);

  bool take(std::string_view modifier);
  /// Takes the first of `choices` that the opcode has, and returns its position in the list.
  std::optional<std::size_t> take_one_of(std::initializer_list<std::string_view> choices);
  /// The same, but throws `Unsupported` if the opcode has none of them.
  std::size_t choose(std::initializer_list<std::string_view> choices);
  /// For modifiers that make no difference here.
  void drop(std::initializer_list<std::string_view> modifiers);
  /// Generic if the opcode names no state space.
  ptx::Space take_space();
  void require_all_taken() const;

  /// The types come in the order of the text.
  ptx::Type type(std::size_t index = 0) const;

  std::string_view name;
  std::vector<ptx::Type> types;

private:
  std::vector<std::string_view> modifiers_;
};

} // namespace ferry::sim
