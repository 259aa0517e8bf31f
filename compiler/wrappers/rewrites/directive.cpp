#include "compiler/wrappers/rewrites/directive.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace ferry::compiler {
namespace {

bool is_end_of_target(const Statement &statement) {
  const std::optional<Directive> directive = Directive::read(statement);
  return directive && directive->starts_with("end target") && !directive->has("data");
}

} // namespace

std::vector<Clause> read_clauses(llvm::StringRef &text) {
  std::vector<Clause> clauses;
  for (;;) {
    text = text.ltrim(" ,");
    const llvm::StringRef name =
        text.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
    if (name.empty())
      return clauses;
    text = text.drop_front(name.size()).ltrim();
    clauses.push_back(
        {name.lower(), text.starts_with("(") ? std::optional(take_bracketed(text)) : std::nullopt});
  }
}

std::vector<std::string> list_items(const Clause &clause) {
  return split_outermost(split_outermost(clause.argument.value_or(""), ':').back(), ',');
}

std::string write_clauses(const std::vector<Clause> &clauses) {
  std::string text;
  for (const auto &[name, argument] : clauses)
    text += " " + name + (argument ? "(" + *argument + ")" : "");
  return text;
}

std::optional<Directive> Directive::read(const Statement &statement) {
  llvm::StringRef text = statement.text;
  if (!text.consume_front_insensitive("!$omp "))
    return std::nullopt;
  Directive directive{read_clauses(text)};
  return text.empty() && !directive.clauses.empty() ? std::optional(directive) : std::nullopt;
}

bool Directive::starts_with(llvm::StringRef words) const {
  auto clause = clauses.begin();
  for (const llvm::StringRef word : llvm::split(words, ' '))
    if (clause == clauses.end() || clause++->name != word)
      return false;
  return true;
}

bool Directive::has(llvm::StringRef name) const {
  return std::ranges::find(clauses, name.str(), &Clause::name) != clauses.end();
}

void Directive::remove(llvm::StringRef name) {
  std::erase_if(clauses, [name](const Clause &clause) { return clause.name == name; });
}

bool Directive::has_loop() const {
  return llvm::any_of(std::array{"do", "loop", "distribute", "simd", "taskloop"},
                      [this](const char *name) { return has(name); });
}

void map_result(Directive &directive, const std::string &variable) {
  const auto is_variable = [&variable](const std::string &item) {
    return llvm::StringRef(canonical(item)).split('(').first == canonical(variable);
  };
  const auto maps_it = [&is_variable](const Clause &clause) {
    return clause.name == "map" && llvm::any_of(list_items(clause), is_variable);
  };
  if (directive.starts_with("target") && llvm::none_of(directive.clauses, maps_it))
    directive.clauses.push_back({"map", "tofrom: " + variable});
}

std::size_t count_collapsed_loops(const Directive &directive) {
  const auto clause = std::ranges::find(directive.clauses, "collapse", &Clause::name);
  std::size_t depth = 1;
  if (clause != directive.clauses.end() && !llvm::to_integer(canonical(clause->argument.value_or("")), depth))
    return SIZE_MAX;
  return depth;
}

Place find_loop_body(Source &source, Place place, const Directive &directive) {
  auto body = std::next(place);
  for (std::size_t left = count_collapsed_loops(directive);
       left != 0 && body != source.end() && is_counted_loop(*body); --left)
    ++body;
  return body;
}

void limit_to_one_lane(Directive &directive) {
  directive.remove("simdlen");
  directive.remove("safelen");
  if (directive.has("simd"))
    directive.clauses.push_back({"safelen", "1"});
}

Place find_target_end(Source &source, Place start, const Directive &directive) {
  const auto body = std::next(start);
  const auto last =
      directive.has_loop() ? find_loop_end(body, source.end()) : find_block_end(body, source.end());
  if (last == source.end())
    return std::find_if(body, source.end(), is_end_of_target);
  return std::next(last) != source.end() && is_end_of_target(*std::next(last)) ? std::next(last) : last;
}

} // namespace ferry::compiler
