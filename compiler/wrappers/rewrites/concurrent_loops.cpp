// The rule for `do concurrent`.
#include "compiler/wrappers/rewrites/rules.h"
#include "support/base/text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace ferry::compiler {
namespace {

/// The text up to the end of the loop's header, and its locality specifiers. Nothing if it is no such loop.
std::optional<std::pair<std::string, std::vector<Clause>>> read_concurrent_loop(const Statement &statement) {
  const std::vector<std::string> parts =
      match("^(([0-9]+ *)?([a-z0-9_]+ *: *)?do *[0-9]* *,? *concurrent *)(\\(.*)", statement.text);
  if (parts.empty())
    return std::nullopt;
  llvm::StringRef rest = parts.back();
  const std::string header = fmt::format("{}({})", parts[1], take_bracketed(rest));
  std::vector<Clause> specifiers = read_clauses(rest);
  return rest.empty() ? std::optional(std::pair(header, specifiers)) : std::nullopt;
}

/// The nearest declaration of an intrinsic type before `use` that has the name, or else `use`.
Place find_declaration(Source &source, Place use, const std::string &name) {
  for (auto place = use; place != source.begin();)
    if (--place; !match("^(integer|real|double *precision|complex|logical|character)", place->text).empty() &&
                 mentions(place->text, name))
      return place;
  return use;
}

} // namespace

void repair_concurrent_loop(Rewrite &rewrite, Place place) {
  if (!read_concurrent_loop(*place))
    return;
  // Flang does not know a block's scalar to be a variable, unless it has an attribute that only those have.
  for (const std::string &name : rewrite.find_complaints(place, "may not appear in a locality-spec"))
    if (const auto declaration = find_declaration(rewrite.source, place, name); declaration != place)
      insert_statements(rewrite.source, std::next(declaration), *declaration, {"target :: " + name});
  // Nor does it let such a variable be `shared`, which one without a stated locality can be too.
  if (!rewrite.find_complaints(place, "must be a variable to appear in a locality-spec").empty()) {
    auto [header, specifiers] = *read_concurrent_loop(*place);
    std::erase_if(specifiers, [](const Clause &specifier) {
      return specifier.name == "shared" || specifier.name == "default";
    });
    place->text = header + write_clauses(specifiers);
  }
  // It crashes at the reduction of an outer loop's local variable. An inner loop runs on one thread, where
  // the clause means nothing.
  const auto last = find_loop_end(place, rewrite.source.end());
  for (auto inner = std::next(place); inner != last && last != rewrite.source.end(); ++inner) {
    auto loop = read_concurrent_loop(*inner);
    if (!loop || std::ranges::find(loop->second, "reduce", &Clause::name) == loop->second.end())
      continue;
    for (Clause &specifier : loop->second)
      if (specifier.name == "reduce")
        specifier = {"shared", join(list_items(specifier), ", ")};
    inner->text = loop->first + write_clauses(loop->second);
  }
}

} // namespace ferry::compiler
