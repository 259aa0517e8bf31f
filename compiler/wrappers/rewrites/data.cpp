// The rules that put statements around a construct that moves data.
#include "compiler/wrappers/rewrites/rules.h"
#include "support/base/text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace ferry::compiler {
namespace {

bool has_step(llvm::StringRef item) {
  for (item = item.substr(item.find('(')); !item.empty(); item = item.substr(item.find('(')))
    for (const std::string &subscript : split_outermost(take_bracketed(item), ','))
      if (split_outermost(subscript, ':').size() == 3)
        return true;
  return false;
}

bool is_motion(const Clause &clause) { return clause.name == "to" || clause.name == "from"; }
bool is_common_block(const std::string &item) { return item.starts_with('/'); }

/// The clause keeps its modifiers. Without items it has no argument.
void set_items(Clause &clause, const std::vector<std::string> &items) {
  std::vector<std::string> parts = split_outermost(clause.argument.value_or(""), ':');
  parts.back() = join(items, ", ");
  clause.argument = items.empty() ? std::nullopt : std::optional(join(parts, ": "));
}

} // namespace

/// An associate name has a descriptor, with the section's strides.
void name_stepped_sections(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("target update"))
    return;
  std::vector<std::string> associations;
  for (Clause &clause : llvm::make_filter_range(directive.clauses, is_motion)) {
    std::vector<std::string> items = list_items(clause);
    if (llvm::none_of(items, has_step))
      continue;
    for (std::string &item : llvm::make_filter_range(items, has_step)) {
      const std::string name = fmt::format("ferry_section_{}", associations.size());
      associations.push_back(fmt::format("{} => {}", name, std::exchange(item, name)));
    }
    set_items(clause, items);
  }
  if (associations.empty())
    return;
  insert_statements(rewrite.source, place, *place, {fmt::format("associate ({})", join(associations, ", "))});
  insert_statements(rewrite.source, std::next(place), *place, {"end associate"});
}

/// In an update, flang crashes at a common block and finds no named mapper. A pair of maps copies such an
/// item too, and also does nothing unless it is mapped.
void map_updated_items(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("target update"))
    return;
  Directive enter{{{"target"}, {"enter"}, {"data"}}};
  Directive exit{{{"target"}, {"exit"}, {"data"}}};
  for (Clause &clause : llvm::make_filter_range(directive.clauses, is_motion)) {
    std::vector<std::string> items = list_items(clause);
    const bool is_upload = clause.name == "to";
    const std::vector<std::string> parts = split_outermost(clause.argument.value_or(""), ':');
    const std::string modifiers = parts.size() > 1 ? parts.front() + ", " : "";
    const bool has_mapper = canonical(modifiers).find("mapper(") != std::string::npos;
    const auto needs_maps = [has_mapper](const std::string &item) {
      return has_mapper || is_common_block(item);
    };
    for (const std::string &item : llvm::make_filter_range(items, needs_maps)) {
      enter.clauses.push_back(
          {"map", fmt::format("{}{}to: {}", modifiers, is_upload ? "always, " : "", item)});
      exit.clauses.push_back(
          {"map", fmt::format("{}{}: {}", modifiers, is_upload ? "release" : "always, from", item)});
    }
    if (std::erase_if(items, needs_maps) != 0)
      set_items(clause, items);
  }
  if (!enter.has("map"))
    return;
  // The pair blocks, as a deferred task may always run at once.
  directive.remove("nowait");
  for (const Clause &clause : llvm::drop_begin(directive.clauses, 2))
    if (!is_motion(clause)) {
      const Clause plain{clause.name, split_outermost(clause.argument.value_or(""), ':').back()};
      enter.clauses.push_back(clause.name == "if" ? plain : clause);
      exit.clauses.push_back(enter.clauses.back());
    }
  insert_statements(rewrite.source, place, *place, {enter.text(), exit.text()});
  std::erase_if(directive.clauses,
                [](const Clause &clause) { return is_motion(clause) && !clause.argument; });
  if (llvm::none_of(directive.clauses, is_motion))
    directive.clauses.clear();
}

/// Flang takes a clause of an enclosing construct to be on the target construct itself. An attribute in a
/// block gives the variable a new symbol, which has no such clause.
void hide_outer_sharing(Rewrite &rewrite, Place place, Directive &directive) {
  const std::set<std::string> names = rewrite.find_complaints(place, "may not appear on both MAP and");
  if (names.empty() || !directive.starts_with("target"))
    return;
  const auto last = find_target_end(rewrite.source, place, directive);
  if (last == rewrite.source.end())
    return;
  const std::vector<std::string> variables(names.begin(), names.end());
  insert_statements(rewrite.source, place, *place, {"block", "asynchronous " + join(variables, ", ")});
  insert_statements(rewrite.source, std::next(last), *last, {"end block"});
}

} // namespace ferry::compiler
