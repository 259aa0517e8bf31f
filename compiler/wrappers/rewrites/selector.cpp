#include "compiler/wrappers/rewrites/selector.h"
#include "support/processor/processor.h"

#include <llvm/ADT/StringExtras.h>

namespace ferry::compiler {
namespace {

bool add_trait(Selector &selector, llvm::StringRef set, const Clause &trait) {
  std::string property = canonical(trait.argument.value_or(""));
  std::erase_if(property, [](char letter) { return letter == '"' || letter == '\''; });
  if (const auto parts = match("^score\\(([0-9]{1,9})\\):(.*)", property); !parts.empty()) {
    selector.score += std::stoul(parts[1]);
    property = parts[2];
  }
  const auto restrict_to = [&](const char *of_host, const char *of_gpu) {
    for (const llvm::StringRef word : llvm::split(property, ',')) {
      selector.suits_host = selector.suits_host && !match(of_host, word).empty();
      selector.suits_gpu = selector.suits_gpu && !match(of_gpu, word).empty();
    }
    return true;
  };
  if (set == "construct") {
    selector.constructs += " " + trait.name;
    return !trait.argument && trait.name != "dispatch";
  }
  if (set == "device" && trait.name == "kind")
    return restrict_to("^(any|host|cpu)$", "^(any|nohost|gpu)$");
  if (set == "device" && trait.name == "arch")
    return restrict_to((std::string("^") + host_processor.architecture + "$").c_str(), "^nvptx(64)?$");
  if (set == "implementation" && trait.name == "vendor")
    return restrict_to("^llvm$", "^llvm$");
  if (set == "user" && (property == ".true." || property == ".false."))
    return restrict_to("true", "true");
  if (set != "user" || trait.name != "condition")
    return false;
  selector.condition = split_outermost(trait.argument.value_or(""), ':').back();
  return true;
}

} // namespace

std::optional<Selector> read_selector(llvm::StringRef text) {
  Selector selector;
  for (const std::string &set : split_outermost(text, ',')) {
    const std::vector<std::string> parts = match("^([a-z_]+) *= *[{](.*)[}]$", set);
    if (parts.empty())
      return std::nullopt;
    llvm::StringRef traits = parts[2];
    for (const Clause &trait : read_clauses(traits))
      if (!add_trait(selector, canonical(parts[1]), trait))
        return std::nullopt;
  }
  return selector;
}

} // namespace ferry::compiler
