// The rules that put statements in or around a construct.
#include "compiler/wrappers/rewrites/rules.h"
#include "include/contract/fortran_rewrites.h"
#include "support/base/text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace ferry::compiler {
namespace {

/// A clause's items, without the modifiers before them.
std::vector<std::string> list_items(const Clause &clause) {
  return split_outermost(split_outermost(clause.argument.value_or(""), ':').back(), ',');
}

bool is_mapped(const Directive &directive, const std::string &variable) {
  return llvm::any_of(directive.clauses, [&variable](const Clause &clause) {
    return clause.name == "map" && llvm::any_of(list_items(clause), [&variable](const std::string &item) {
             return llvm::StringRef(canonical(item)).split('(').first == canonical(variable);
           });
  });
}

bool has_step(llvm::StringRef item) {
  for (item = item.substr(item.find('(')); !item.empty(); item = item.substr(item.find('(')))
    for (const std::string &subscript : split_outermost(take_bracketed(item), ','))
      if (split_outermost(subscript, ':').size() == 3)
        return true;
  return false;
}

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

/// The largest number if the clause has no literal.
std::size_t count_collapsed_loops(const Directive &directive) {
  const auto clause = std::ranges::find(directive.clauses, "collapse", &Clause::name);
  std::size_t depth = 1;
  if (clause != directive.clauses.end() && !llvm::to_integer(canonical(clause->argument.value_or("")), depth))
    return SIZE_MAX;
  return depth;
}

/// The first statement within all the loops that the directive at `place` collapses.
Place find_loop_body(Source &source, Place place, const Directive &directive) {
  auto body = std::next(place);
  for (std::size_t left = count_collapsed_loops(directive);
       left != 0 && body != source.end() && is_counted_loop(*body); --left)
    ++body;
  return body;
}

bool mentions(llvm::StringRef text, const std::string &name) {
  return !match("(^|[^a-z0-9_%])" + name + "($|[^a-z0-9_])", text).empty();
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

/// Flang collapses only a perfect, rectangular nest. The loops beyond that run in sequence.
void uncollapse_dependent_loops(Rewrite &rewrite, Place place, Directive &directive) {
  const auto clause = std::ranges::find(directive.clauses, "collapse", &Clause::name);
  const std::size_t depth = count_collapsed_loops(directive);
  if (depth == 1 || depth == SIZE_MAX || directive.has("ordered") || directive.has("lastprivate"))
    return;
  std::vector<std::string> counters;
  for (auto loop = std::next(place);
       counters.size() < depth && loop != rewrite.source.end() && is_counted_loop(*loop); ++loop) {
    const std::vector<std::string> parts = match("do *[0-9]* *,? *([a-z][a-z0-9_]*) *=(.*)", loop->text);
    if (llvm::any_of(counters, [&parts](const std::string &counter) { return mentions(parts[2], counter); }))
      break;
    counters.push_back(parts[1]);
  }
  if (!counters.empty())
    clause->argument = std::to_string(counters.size());
}

void mark_last_values(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.has("distribute") && !directive.has("loop"))
    return;
  std::vector<std::string> variables;
  for (Clause &clause : directive.clauses)
    if (clause.name == "lastprivate" && split_outermost(clause.argument.value_or(""), ':').size() == 1) {
      clause.name = "private";
      llvm::append_range(variables, list_items(clause));
    }
  const auto body = find_loop_body(rewrite.source, place, directive);
  std::string limits;
  for (const Statement &loop : llvm::make_range(std::next(place), body)) {
    const std::vector<std::string> bounds =
        split_outermost(llvm::StringRef(loop.text).split('=').second, ',');
    limits += fmt::format(", int({}, 8), int({}, 8)", bounds[1], bounds.size() > 2 ? bounds[2] : "1");
  }
  for (const std::string &variable : variables) {
    insert_statements(rewrite.source, body, *place,
                      rewrite.call_marker(contract::marker::last_value, variable + limits));
    if (directive.starts_with("target") && !is_mapped(directive, variable))
      directive.clauses.push_back({"map", "tofrom: " + variable});
  }
}

/// `distribute` makes a team's copies properly, and is one way to run a `loop`.
void distribute_loop_with_copies(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("target teams loop") || !directive.has("firstprivate") ||
      !llvm::StringRef(rewrite.messages).contains("in each team's copy"))
    return;
  const auto last = find_loop_end(std::next(place), rewrite.source.end());
  if (last == rewrite.source.end())
    return;
  const auto is_inner_construct = [](const Statement &statement) {
    const std::optional<Directive> inner = Directive::read(statement);
    return inner && (inner->has("loop") || inner->has("parallel"));
  };
  const auto name = std::ranges::find(directive.clauses, "loop", &Clause::name);
  name->name = "distribute";
  if (std::none_of(std::next(place), last, is_inner_construct))
    directive.clauses.insert(std::next(name), {{"parallel"}, {"do"}});
  directive.remove("bind");
  if (const auto after = std::next(last); after != rewrite.source.end())
    if (const std::optional<Directive> end = Directive::read(*after);
        end && end->starts_with("end target teams loop"))
      after->text.clear();
}

/// Under some combined directives, flang takes a `cycle` without a name to leave the construct.
void name_cycled_loop(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.has_loop() || directive.starts_with("end") ||
      !llvm::StringRef(rewrite.messages).contains("CYCLE to construct outside"))
    return;
  const auto end = rewrite.source.end();
  const auto loop = std::prev(find_loop_body(rewrite.source, place, directive));
  const auto last = find_loop_end(loop, end);
  if (last == end)
    return;
  const std::vector<std::string> head = match("^([0-9]+ *)?(([a-z0-9_]+) *: *)?(do *([0-9]*).*)", loop->text);
  const std::string &label = head[5];
  const std::string name = head[3].empty() ? fmt::format("ferry_loop_{}", ++rewrite.markers) : head[3];
  if (label.empty() && head[3].empty()) {
    loop->text = fmt::format("{}{}: {}", head[1], name, head[4]);
    last->text += " " + name;
  }
  for (auto inner = std::next(loop); inner != last; ++inner) {
    if (const auto inner_last = find_loop_end(inner, last); inner_last != last)
      inner = inner_last;
    else if (const auto parts = match("^([0-9 ]*(if *\\(.*\\) *)?)cycle *$", inner->text); !parts.empty())
      inner->text = parts[1] + (label.empty() ? "cycle " + name : "go to " + label);
  }
}

/// An associate name has a descriptor, with the section's strides.
void name_stepped_sections(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("target update"))
    return;
  std::vector<std::string> associations;
  for (Clause &clause : directive.clauses) {
    if (clause.name != "to" && clause.name != "from")
      continue;
    std::vector<std::string> items = list_items(clause);
    if (llvm::none_of(items, has_step))
      continue;
    for (std::string &item : llvm::make_filter_range(items, has_step)) {
      const std::string name = fmt::format("ferry_section_{}", associations.size());
      associations.push_back(fmt::format("{} => {}", name, std::exchange(item, name)));
    }
    std::vector<std::string> parts = split_outermost(*clause.argument, ':');
    parts.back() = join(items, ", ");
    clause.argument = join(parts, ": ");
  }
  if (associations.empty())
    return;
  insert_statements(rewrite.source, place, *place, {fmt::format("associate ({})", join(associations, ", "))});
  insert_statements(rewrite.source, std::next(place), *place, {"end associate"});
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
