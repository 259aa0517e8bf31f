// The modules of one device link, with their names resolved as the linker resolves them.
#pragma once

#include "support/ptx/module.h"

#include <span>

namespace ferry::ptx {

/// A function or a variable, or neither if no module defines the name.
struct Symbol {
  const Module *module = nullptr;
  const Function *function = nullptr;
  const Variable *variable = nullptr;

  explicit operator bool() const { return module != nullptr; }
};

class LinkedProgram {
public:
  /// The texts must outlive this object.
  explicit LinkedProgram(std::span<const std::string_view> texts);

  const std::vector<Module> &modules() const { return modules_; }
  /// What a name means in one of the modules.
  Symbol find(const Module &module, std::string_view name) const;
  /// The functions and variables that the link has kept: of several weak ones with a name, only one.
  std::vector<Symbol> definitions() const;

private:
  using Names = std::unordered_map<std::string_view, Symbol>;

  void define(std::string_view name, Linkage linkage, Symbol symbol);

  std::vector<Module> modules_;
  Names exported_;
  std::unordered_map<const Module *, Names> internal_;
};

/// Calls `visit(name)` for each name among the operands that is not the function's own variable.
template <class Visit>
void for_each_outer_name(const Function &function, const Instruction &instruction, Visit visit) {
  const auto look_at = [&](const Operand &operand) {
    if (!operand.name.empty() && function.find_variable(operand.name, instruction.scope) == nullptr)
      visit(operand.name);
  };
  for (const Operand &operand : instruction.operands) {
    look_at(operand);
    for (const Operand &part : operand.parts)
      look_at(part);
  }
}

/// "main.c:12"; empty if the line is not known, or is in a library's header.
std::string describe_user_line(const Module &module, Line line);

} // namespace ferry::ptx
