#include "compiler/wrappers/rewrites/directive.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace ferry::compiler {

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

} // namespace ferry::compiler
