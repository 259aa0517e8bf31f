// Reads a `declare variant`, and leaves a note in its place.
#include "compiler/wrappers/rewrites/rules.h"
#include "compiler/wrappers/rewrites/selector.h"
#include "include/contract/fortran_rewrites.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace ferry::compiler {
namespace {

std::string find_enclosing_procedure(const Source &source, Source::const_iterator place) {
  // An interface block in the procedure has procedures of its own.
  int interfaces = 0;
  for (const Statement &statement : llvm::reverse(llvm::make_range(source.begin(), place))) {
    interfaces += match("^end *interface", statement.text).empty() ? 0 : 1;
    interfaces -= match("^(abstract *)?interface", statement.text).empty() ? 0 : 1;
    const auto parts = match("^(.*[ )])?(subroutine|function) +([a-z][a-z0-9_]*)", statement.text);
    if (interfaces == 0 && !parts.empty())
      return canonical(parts[3]);
  }
  return {};
}

} // namespace

void note_variant(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("declare variant match") || directive.clauses.size() != 3)
    return;
  const std::optional<Selector> selector = read_selector(directive.clauses[2].argument.value_or(""));
  const std::vector<std::string> names =
      split_outermost(canonical(directive.clauses[1].argument.value_or("")), ':');
  const std::string base = names.size() == 2 ? names[0] : find_enclosing_procedure(rewrite.source, place);
  if (!selector || !selector->condition.empty() || base.empty() || names.back().empty())
    return;
  directive.clauses.clear();
  if (!selector->suits_host && !selector->suits_gpu)
    return;
  const char *device = !selector->suits_gpu ? "host" : !selector->suits_host ? "gpu" : "any";
  rewrite.notes.push_back(fmt::format("{} {} {} {} {}{}", contract::note::variant, base, names.back(), device,
                                      selector->score, selector->constructs));
}

} // namespace ferry::compiler
