#include "support/ptx/linked_program.h"

#include "support/base/library_paths.h"

namespace ferry::ptx {
namespace {

Linkage linkage_of(Symbol symbol) {
  return symbol.function != nullptr ? symbol.function->linkage : symbol.variable->linkage;
}

} // namespace

LinkedProgram::LinkedProgram(std::span<const std::string_view> texts) {
  for (const std::string_view text : texts)
    modules_.push_back(parse(text));
  for (const Module &module : modules_) {
    internal_[&module];
    for (const Function &function : module.functions)
      define(function.name, function.linkage, {&module, &function});
    for (const Variable &variable : module.variables) {
      // Dynamic shared memory is declared as external, and is never defined.
      const bool is_dynamic = variable.space == Space::shared && variable.size == 0;
      define(variable.name, is_dynamic ? Linkage::internal : variable.linkage, {&module, nullptr, &variable});
    }
    for (const auto &[alias, name] : module.aliases)
      if (const Symbol target = find(module, name))
        define(alias, linkage_of(target), target);
  }
}

void LinkedProgram::define(std::string_view name, Linkage linkage, Symbol symbol) {
  if (linkage == Linkage::external)
    return;
  Symbol &defined = (linkage == Linkage::internal ? internal_[symbol.module] : exported_)[name];
  if (!defined || (linkage == Linkage::visible && linkage_of(defined) == Linkage::weak))
    defined = symbol;
}

Symbol LinkedProgram::find(const Module &module, std::string_view name) const {
  for (const Names *names : {&internal_.at(&module), &exported_})
    if (const auto found = names->find(name); found != names->end())
      return found->second;
  return {};
}

std::vector<Symbol> LinkedProgram::definitions() const {
  std::vector<Symbol> kept;
  for (const Module &module : modules_) {
    for (const Function &function : module.functions)
      if (find(module, function.name).function == &function)
        kept.push_back({&module, &function});
    for (const Variable &variable : module.variables)
      if (find(module, variable.name).variable == &variable)
        kept.push_back({&module, nullptr, &variable});
  }
  return kept;
}

std::string describe_user_line(const Module &module, Line line) {
  const auto file = module.files.find(line.file);
  if (line.number == 0 || file == module.files.end() || is_library_source(file->second))
    return {};
  return file->second + ':' + std::to_string(line.number);
}

} // namespace ferry::ptx
