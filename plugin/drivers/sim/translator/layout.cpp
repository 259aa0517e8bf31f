#include "plugin/drivers/sim/translator/layout.h"

#include "support/base/range.h"

namespace ferry::sim {
namespace {

bool is_static_shared(const ptx::Variable &variable) {
  return variable.space == ptx::Space::shared && variable.size != 0;
}

template <class Visit>
void for_each_symbol_used(const ptx::LinkedProgram &program, ptx::Symbol user, Visit visit) {
  for (const ptx::Instruction &instruction : user.function->instructions)
    ptx::for_each_outer_name(*user.function, instruction,
                             [&](std::string_view name) { visit(program.find(*user.module, name)); });
}

} // namespace

u64 Packing::add(const ptx::Variable &variable) {
  const u64 offset = round_up(size_, variable.alignment);
  size_ = offset + variable.size;
  return offset;
}

u64 packed_size(const ptx::Function &function, std::span<const std::string_view> names) {
  Packing packing;
  for (const std::string_view name : names)
    packing.add(*function.find_variable(name, 0));
  return packing.size();
}

void Layout::Area::add(const ptx::Variable &variable) {
  if (offsets.try_emplace(&variable, round_up(size, variable.alignment)).second)
    size = offsets[&variable] + variable.size;
}

Layout::Layout(const ptx::LinkedProgram &program) : program_(program) {
  // The checker can detect an overrun only if there is a gap between the variables.
  constexpr u64 gap = 64;
  for (const ptx::Symbol symbol : program.definitions()) {
    if (symbol.function != nullptr) {
      if (symbol.function->is_kernel)
        reach(symbol);
    } else if (symbol.variable->space != ptx::Space::shared) {
      variables.push_back(symbol);
      global_.size += gap;
      global_.add(*symbol.variable);
      for (const ptx::Relocation &relocation : symbol.variable->relocations)
        reach(program.find(*symbol.module, relocation.symbol));
    }
  }
  variable_bytes = global_.size + gap;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (std::size_t index = 0; index < functions.size(); ++index)
    for_each_symbol_used(program, functions[index], [this](ptx::Symbol symbol) { reach(symbol); });
  place_shared_variables();
}

void Layout::reach(ptx::Symbol symbol) {
  if (symbol.function == nullptr || !reached_.insert(symbol.function).second)
    return;
  functions.push_back(symbol);
  result_bytes = std::max(result_bytes, packed_size(*symbol.function, symbol.function->results));
}

std::vector<const ptx::Variable *> Layout::shared_variables_of(ptx::Symbol function) const {
  std::vector<const ptx::Variable *> used;
  for (const ptx::Scope &scope : function.function->scopes)
    for (const auto &[name, variable] : scope.variables)
      if (is_static_shared(variable))
        used.push_back(&variable);
  for_each_symbol_used(program_, function, [&](ptx::Symbol symbol) {
    if (symbol.variable != nullptr && is_static_shared(*symbol.variable))
      used.push_back(symbol.variable);
  });
  return used;
}

// A function may be called from any kernel, so the variables that functions name come first in all of them.
void Layout::place_shared_variables() {
  common_shared_.size = reserved_shared_bytes;
  for (const ptx::Symbol symbol : functions)
    if (!symbol.function->is_kernel)
      for (const ptx::Variable *variable : shared_variables_of(symbol))
        common_shared_.add(*variable);
  for (const ptx::Symbol symbol : functions) {
    if (!symbol.function->is_kernel)
      continue;
    Area &own = shared_[symbol.function];
    own.size = common_shared_.size;
    for (const ptx::Variable *variable : shared_variables_of(symbol))
      if (!common_shared_.offsets.contains(variable))
        own.add(*variable);
  }
}

u64 Layout::offset_of(const ptx::Variable &variable, const ptx::Function *user) const {
  if (variable.space != ptx::Space::shared)
    return global_.offsets.at(&variable);
  const auto common = common_shared_.offsets.find(&variable);
  return common != common_shared_.offsets.end() ? common->second : shared_.at(user).offsets.at(&variable);
}

} // namespace ferry::sim
