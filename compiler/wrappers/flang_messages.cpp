#include "compiler/wrappers/flang_messages.h"

#include "include/contract/jobs.h"
#include "support/base/error.h"

#include <array>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>
#include <sstream>

namespace ferry::compiler {
namespace {

struct MissingFeature {
  /// A part of flang's message.
  const char *sign;
  const char *rewrite;
};

constexpr std::array missing_features{
    MissingFeature{"lastprivate", "store the value in a mapped variable in the last iteration"},
    MissingFeature{"stride cannot be specified on an array section",
                   "name the whole range of elements; only `target update` takes a section with a step"},
    MissingFeature{"Composite TASKLOOP SIMD", "leave out `simd`"},
    MissingFeature{"reduction in omp.taskloop",
                   "use a `do` construct for the loop, or `atomic` for the variable"},
    MissingFeature{"ATOMIC COMPARE", "use one of the specification's forms, or `critical`"},
    MissingFeature{"DeclareVariant",
                   "select by constructs, `kind`, `arch` or `vendor`, or call the variant by its name"},
    MissingFeature{"declare reduction", "declare it in a module"},
    MissingFeature{"reduction with modifier", "leave out `task`"},
    MissingFeature{"iterator modifier", "name a section, or put the directive in a loop"},
    MissingFeature{"defaultmap", "name the variables in `map` or `firstprivate`"},
    MissingFeature{"allocate", "leave it out; private variables need no allocator"},
    MissingFeature{"in_reduction", "give `target` a `map` and a `reduction` clause"}};

/// These are about the OpenMP version, which the wrapper itself has chosen, about steps that the plugin
/// replaces, and about `simd` loops that the host's copy of a kernel has.
bool is_needless_notice(llvm::StringRef message) {
  return llvm::any_of(std::array{"in flang is still incomplete", "to OpenMP is still experimental",
                                 "Detected standalone OpenMP `loop`", "loop not vectorized: the optimizer"},
                      [message](const char *notice) { return message.contains(notice); });
}

const char *find_rewrite(llvm::StringRef message) {
  for (const MissingFeature &feature : missing_features)
    if (message.contains_insensitive(feature.sign))
      return feature.rewrite;
  return nullptr;
}

/// A module of gfortran's is compressed, and so gives an error for nearly each byte. Empty if there is no
/// such error.
std::string explain_foreign_module(llvm::StringRef messages) {
  llvm::SmallVector<llvm::StringRef> parts;
  if (!llvm::Regex(
           "^(.*:[0-9]+):[0-9]+: error: Cannot parse module file for module '([^']*)': bad character .0x1f",
           llvm::Regex::Newline)
           .match(messages, &parts))
    return {};
  return fmt::format(
      "ferry: error: {}: gfortran has built the module '{}', and flang cannot read it{}\n", parts[1].str(),
      parts[2].str(),
      help(parts[2].starts_with("mpi")
               ? "give --mpi to every step of the build"
               : "build its library with FC=ferry-fortran, and name that copy's folder with -I"));
}

/// The text of a failed check or of an exception may say "error" too, but has no place in the source.
bool has_diagnosed_error(llvm::StringRef messages) {
  return llvm::Regex("^(.*[0-9)]: )?error: ", llvm::Regex::Newline).match(messages);
}

/// Flang's report of its crash is a trace of its own code. Empty if it has not crashed.
std::string explain_crash(llvm::StringRef messages, const std::string &file) {
  const bool has_made_invalid_code =
      messages.contains("error: failed to create the LLVM module") && messages.count("error: ") == 1;
  if (!has_made_invalid_code &&
      (!messages.contains("PLEASE submit a bug report") || has_diagnosed_error(messages)))
    return {};
  const llvm::StringRef place = messages.split(contract::flang_crash_prefix).second.split('\n').first;
  return fmt::format("ferry: error: {}: flang has crashed on {}{}\n", place.empty() ? file : place.str(),
                     place.empty() ? "this file" : "the code at or just after this line",
                     help("write that code in another way, such as with its clauses on one directive or in a "
                          "procedure of its own; -v shows flang's own report"));
}

} // namespace

std::string explain_flang_messages(const std::string &messages, const std::string &file) {
  for (std::string explained : {explain_foreign_module(messages), explain_crash(messages, file)})
    if (!explained.empty())
      return explained;
  // The location comes before or after "error:", and the name of a source file of flang's may follow.
  const llvm::Regex form(
      R"re(^(error: )?loc\(.*"([^"]*)":([0-9]+):[0-9]+[^ ]*\): (error: )?(flang/[^ ]* )?(.*)$)re");
  const llvm::Regex heading("^error: (Semantic errors in|Could not parse|Could not scan) ");
  std::string explained;
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    llvm::SmallVector<llvm::StringRef> parts;
    // The error before a crash says more than the crash does.
    if (line.starts_with("PLEASE submit a bug report"))
      break;
    // Flang does not end the line of an error at which it aborts.
    line = llvm::StringRef(line).split("warning: OpenMP support").first.str();
    if (line.empty() || is_needless_notice(line))
      continue;
    // Flang may have read a rewritten copy.
    if (heading.match(line, &parts))
      line = parts[0].str() + file;
    if (!form.match(line, &parts) || (parts[1].empty() && parts[4].empty())) {
      explained += line + '\n';
      continue;
    }
    llvm::StringRef cause = parts.back();
    const bool is_gap = cause.consume_front("not yet implemented: ");
    const char *rewrite = is_gap || cause.starts_with("stride") ? find_rewrite(cause) : nullptr;
    explained += fmt::format("ferry: error: {}:{}: {}{}{}\n", parts[2].str(), parts[3].str(),
                             is_gap ? "flang cannot compile this yet: " : "", cause.str(),
                             rewrite != nullptr ? help(rewrite) : "");
    // The remaining messages only repeat this error.
    if (is_gap || rewrite != nullptr)
      break;
  }
  return explained;
}

} // namespace ferry::compiler
