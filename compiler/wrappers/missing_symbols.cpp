#include "compiler/wrappers/missing_symbols.h"

#include "include/contract/fortran_types.h"
#include "support/base/error.h"
#include "support/base/text.h"
#include "support/ptx/linked_program.h"

#include <deque>
#include <set>

namespace ferry::compiler {
namespace {

/// A place that names a symbol.
struct Use {
  /// The function or variable whose definition names the symbol.
  std::string_view user;
  /// Empty unless the use is in the user's own source.
  std::string line;
};
using Uses = std::multimap<std::string_view, Use>;

Uses list_uses(const ptx::LinkedProgram &program) {
  Uses uses;
  for (const auto &[module, function, variable] : program.definitions()) {
    if (variable != nullptr) {
      for (const ptx::Relocation &relocation : variable->relocations)
        uses.emplace(relocation.symbol, Use{variable->name});
      continue;
    }
    for (const ptx::Instruction &instruction : function->instructions)
      ptx::for_each_outer_name(
          *function, instruction, [&, home = module, user = function](std::string_view name) {
            uses.emplace(name, Use{user->name, ptx::describe_user_line(*home, instruction.line)});
          });
  }
  return uses;
}

/// The user's lines that lead to the symbol, nearest first, each with the library's function that it goes
/// through, if any.
std::vector<std::pair<std::string, std::string_view>> find_user_lines(const Uses &uses,
                                                                      std::string_view symbol) {
  std::vector<std::pair<std::string, std::string_view>> lines;
  std::set<std::string_view> seen{symbol};
  for (std::deque<std::string_view> needed{symbol}; !needed.empty(); needed.pop_front())
    for (auto [next, end] = uses.equal_range(needed.front()); next != end; ++next) {
      const Use &use = next->second;
      if (use.line.empty() && seen.insert(use.user).second)
        needed.push_back(use.user);
      if (!use.line.empty() && seen.insert(use.line).second)
        lines.emplace_back(use.line, needed.front() == symbol ? "" : needed.front());
    }
  return lines;
}

std::string describe_symbol(std::string_view symbol) {
  const std::string_view prefix = contract::derived_routine_prefix;
  if (!symbol.starts_with(prefix))
    return fmt::format("'{}'", demangle(symbol));
  return fmt::format("Fortran's '{}' for values that are polymorphic or have allocatable components",
                     symbol.substr(prefix.size()));
}

std::string explain_missing(const Uses &uses, const std::string &symbol) {
  constexpr std::size_t most_lines = 4;
  const auto lines = find_user_lines(uses, symbol);
  std::string text = fmt::format("ferry: error: {}GPU code needs {}, which has no definition for the GPU",
                                 lines.empty() ? "" : lines.front().first + ": ", describe_symbol(symbol));
  if (!lines.empty() && !lines.front().second.empty())
    text += note(fmt::format("it is needed through '{}'", demangle(lines.front().second)));
  if (const auto use = uses.find(symbol); lines.empty() && use != uses.end())
    text += note(fmt::format("it is needed by '{}'", demangle(use->second.user)));
  for (std::size_t index = 1; index < std::min(lines.size(), most_lines); ++index)
    text += note(lines[index].first + " needs it too");
  if (lines.size() > most_lines)
    text += note(fmt::format("and {} more lines", lines.size() - most_lines));
  return text + '\n';
}

} // namespace

std::string explain_missing_symbols(const std::string &messages,
                                    std::span<const std::string_view> modules) try {
  constexpr std::string_view label = "Undefined reference to '";
  const ptx::LinkedProgram program(modules);
  const Uses uses = list_uses(program);
  std::set<std::string> missing;
  std::string others;
  std::string explained;
  for (const std::string &line : split(messages, "\n")) {
    const std::size_t at = line.find(label);
    const std::size_t begin = at + label.size();
    if (at == std::string::npos)
      others += line + '\n';
    else if (const auto [symbol, is_new] = missing.insert(line.substr(begin, line.find('\'', begin) - begin));
             is_new)
      explained += explain_missing(uses, *symbol);
  }
  if (missing.empty())
    return messages;
  explained.pop_back();
  return others + explained +
         help("put a definition of your own in a 'declare target' region, in an object or a static library "
              "of this "
              "link; keep other library calls on the host") +
         '\n';
} catch (const Error &) {
  return messages;
}

} // namespace ferry::compiler
