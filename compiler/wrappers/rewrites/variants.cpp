// Reads a `declare variant`, and leaves a note in its place.
#include "compiler/wrappers/rewrites/rules.h"
#include "include/contract/fortran_rewrites.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace ferry::compiler {
namespace {

struct Selector {
  bool suits_host = true;
  bool suits_gpu = true;
  unsigned score = 0;
  std::string constructs;

  /// False if it is a trait that cannot be decided here.
  bool add_trait(llvm::StringRef set, const Clause &trait);
};

bool Selector::add_trait(llvm::StringRef set, const Clause &trait) {
  std::string property = canonical(trait.argument.value_or(""));
  std::erase_if(property, [](char letter) { return letter == '"' || letter == '\''; });
  if (const auto parts = match("^score\\(([0-9]{1,9})\\):(.*)", property); !parts.empty()) {
    score += std::stoul(parts[1]);
    property = parts[2];
  }
  const auto restrict_to = [&](const char *of_host, const char *of_gpu) {
    for (const llvm::StringRef word : llvm::split(property, ',')) {
      suits_host = suits_host && !match(of_host, word).empty();
      suits_gpu = suits_gpu && !match(of_gpu, word).empty();
    }
    return true;
  };
  if (set == "construct") {
    constructs += " " + trait.name;
    return !trait.argument && trait.name != "dispatch";
  }
  if (set == "device" && trait.name == "kind")
    return restrict_to("^(any|host|cpu)$", "^(any|nohost|gpu)$");
  if (set == "device" && trait.name == "arch")
    return restrict_to("^x86_64$", "^nvptx(64)?$");
  if (set == "implementation" && trait.name == "vendor")
    return restrict_to("^llvm$", "^llvm$");
  if (set == "user" && (property == ".true." || property == ".false."))
    return restrict_to("true", "true");
  return false;
}

std::optional<Selector> read_selector(llvm::StringRef text) {
  Selector selector;
  for (const std::string &set : split_outermost(text, ',')) {
    const std::vector<std::string> parts = match("^([a-z_]+) *= *[{](.*)[}]$", set);
    if (parts.empty())
      return std::nullopt;
    llvm::StringRef traits = parts[2];
    for (const Clause &trait : read_clauses(traits))
      if (!selector.add_trait(canonical(parts[1]), trait))
        return std::nullopt;
  }
  return selector;
}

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
  if (!selector || base.empty() || names.back().empty())
    return;
  directive.clauses.clear();
  if (!selector->suits_host && !selector->suits_gpu)
    return;
  const char *device = !selector->suits_gpu ? "host" : !selector->suits_host ? "gpu" : "any";
  rewrite.notes.push_back(fmt::format("{} {} {} {} {}{}", contract::note::variant, base, names.back(), device,
                                      selector->score, selector->constructs));
}

} // namespace ferry::compiler
