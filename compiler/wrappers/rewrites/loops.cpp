// The rules for the directives of loops.
#include "compiler/wrappers/rewrites/rules.h"
#include "include/contract/fortran_rewrites.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace ferry::compiler {
namespace {

bool asks_for_sequence(const Clause &clause) {
  const std::string argument = canonical(clause.argument.value_or(""));
  return (clause.name == "reduction" && argument.starts_with("inscan,")) ||
         (clause.name == "lastprivate" && argument.starts_with("conditional:"));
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
    map_result(directive, variable);
  }
}

/// `scan` and `lastprivate(conditional)` ask for what the loop would give in sequence. So it runs on one
/// thread, and on the variable itself.
void run_loop_in_order(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.has_loop() || directive.has("distribute") || directive.has("taskloop") ||
      llvm::none_of(directive.clauses, asks_for_sequence))
    return;
  for (const Clause &clause : llvm::filter_to_vector(directive.clauses, asks_for_sequence))
    for (const std::string &variable : list_items(clause)) {
      map_result(directive, variable);
      if (directive.has("parallel"))
        directive.clauses.push_back({"shared", variable});
    }
  std::erase_if(directive.clauses, asks_for_sequence);
  directive.remove("schedule");
  if (directive.has("do"))
    directive.clauses.push_back({"schedule", fmt::format("static, {}", INT32_MAX)});
  limit_to_one_lane(directive);
  for (Statement &statement : llvm::make_range(place, find_loop_end(std::next(place), rewrite.source.end())))
    if (const std::optional<Directive> inner = Directive::read(statement);
        inner && inner->starts_with("scan"))
      statement.text.clear();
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

} // namespace ferry::compiler
