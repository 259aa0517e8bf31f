// A `metadirective` becomes the directive that it chooses, or an `if` construct with a copy of its loop for
// each choice. The host and the GPU must have the same constructs, so in a target region both take the GPU's.
#include "compiler/wrappers/rewrites/rules.h"
#include "compiler/wrappers/rewrites/selector.h"
#include "support/base/error.h"

#include <llvm/ADT/STLExtras.h>

namespace ferry::compiler {
namespace {

struct Choice {
  Selector selector;
  std::string directive;
};

[[noreturn]] void refuse_metadirective(const Statement &statement) {
  fail("{}:{}: flang cannot compile this metadirective{}", statement.file, statement.line,
       help("write each directive under an `if` statement or the preprocessor's `#if`"));
}

bool is_in_target_region(Source &source, Place place) {
  for (auto start = source.begin(); start != place; ++start) {
    const std::optional<Directive> directive = Directive::read(*start);
    if (!directive || !directive->starts_with("target") || directive->has("data") || directive->has("update"))
      continue;
    const auto last = find_target_end(source, start, *directive);
    if (std::any_of(start, last, [place](const Statement &inner) { return &inner == &*place; }))
      return true;
  }
  return false;
}

/// Those that can apply, in the order of their precedence. The last has no condition.
std::vector<Choice> list_choices(Source &source, Place place, const Directive &directive) {
  const bool is_on_gpu = is_in_target_region(source, place);
  std::vector<Choice> choices;
  Choice otherwise;
  for (const Clause &clause : llvm::drop_begin(directive.clauses)) {
    const llvm::StringRef argument = clause.argument ? llvm::StringRef(*clause.argument) : "";
    if (clause.name != "when") {
      otherwise.directive = argument;
      continue;
    }
    const std::size_t colon = find_outermost(argument, [](llvm::StringRef rest) { return rest[0] == ':'; });
    const std::optional<Selector> selector = read_selector(argument.take_front(colon));
    if (!selector || (!selector->constructs.empty() && selector->constructs != " target"))
      refuse_metadirective(*place);
    if (is_on_gpu ? selector->suits_gpu : selector->suits_host && selector->constructs.empty())
      choices.push_back({*selector, argument.substr(colon).substr(1).trim().str()});
  }
  std::ranges::stable_sort(choices, std::greater(),
                           [](const Choice &choice) { return choice.selector.score; });
  choices.push_back(otherwise);
  const auto last =
      llvm::find_if(choices, [](const Choice &choice) { return choice.selector.condition.empty(); });
  choices.erase(std::next(last), choices.end());
  return choices;
}

} // namespace

void resolve_metadirective(Rewrite &rewrite, Place place, Directive &directive) {
  if (directive.starts_with("begin metadirective"))
    refuse_metadirective(*place);
  if (!directive.starts_with("metadirective"))
    return;
  const std::vector<Choice> choices = list_choices(rewrite.source, place, directive);
  const auto as_statement = [place](const std::string &text) {
    return Statement{text, place->file, place->line};
  };
  const bool takes_loop = llvm::any_of(choices, [&](const Choice &choice) {
    const std::optional<Directive> chosen = Directive::read(as_statement("!$omp " + choice.directive));
    return chosen && chosen->has_loop();
  });
  const auto last = takes_loop ? find_loop_end(std::next(place), rewrite.source.end()) : place;
  if (last == rewrite.source.end())
    refuse_metadirective(*place);
  Source loop;
  loop.splice(loop.end(), rewrite.source, std::next(place), std::next(last));

  Source result;
  for (const auto &[selector, text] : choices) {
    if (!selector.condition.empty())
      result.push_back(
          as_statement(fmt::format("{}if ({}) then", result.empty() ? "" : "else ", selector.condition)));
    else if (!result.empty())
      result.push_back(as_statement("else"));
    if (!text.empty())
      result.push_back(as_statement("!$omp " + text));
    result.insert(result.end(), loop.begin(), loop.end());
  }
  if (choices.size() > 1)
    result.push_back(as_statement("end if"));
  rewrite.source.splice(std::next(place), result);
  directive.clauses.clear();
}

} // namespace ferry::compiler
