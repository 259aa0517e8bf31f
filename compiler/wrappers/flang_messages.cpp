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
    MissingFeature{
        "lastprivate clause in constructs other than",
        "store the value in a mapped variable in the last iteration, or put `lastprivate` on a `parallel do` "
        "of its own"},

    MissingFeature{"stride cannot be specified on an array section",
                   "copy the elements into a contiguous array, and name that"},
    MissingFeature{"clause LASTPRIVATE in LOOP", "use `parallel do`"},
    MissingFeature{"clause order in omp.loop", "leave the clause out; `loop` implies it"},
    MissingFeature{"Composite TASKLOOP SIMD", "leave out `simd`"},
    MissingFeature{"ATOMIC COMPARE", "use `atomic update` with `min` or `max`, or `critical`"},
    MissingFeature{"DeclareVariant", "choose the procedure by `omp_is_initial_device()`"},
    MissingFeature{"iterator modifier", "name a section, or put the directive in a loop"},
    MissingFeature{"defaultmap", "name the variables in `map` or `firstprivate`"},
    MissingFeature{"clause allocate", "leave the clause out; private variables need no allocator"},
    MissingFeature{"in_reduction", "give `target` a `map` and a `reduction` clause"}};

/// Each job would repeat these: one about the OpenMP version, which the wrapper itself has chosen, and one
/// about a pass that the plugin replaces.
bool is_needless_notice(llvm::StringRef message) {
  return message.contains("in flang is still incomplete") ||
         message.contains("to OpenMP is still experimental");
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

/// Flang's report of its crash is a trace of its own code. Empty if it has not crashed.
std::string explain_crash(llvm::StringRef messages, const std::string &file) {
  if (!messages.contains("PLEASE submit a bug report") || messages.contains("error: "))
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
  std::string explained;
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (is_needless_notice(line))
      continue;
    // The error before a crash says more than the crash does.
    if (line.starts_with("PLEASE submit a bug report"))
      break;
    if (!form.match(line, &parts) || (parts[1].empty() && parts[4].empty())) {
      explained += line + '\n';
      continue;
    }
    llvm::StringRef cause = parts.back();
    const bool is_gap = cause.consume_front("not yet implemented: ");
    const char *rewrite = find_rewrite(cause);
    explained += fmt::format("ferry: error: {}:{}: {}{}{}\n", parts[2].str(), parts[3].str(),
                             is_gap ? "flang cannot compile this yet: " : "", cause.str(),
                             rewrite != nullptr ? help(rewrite) : "");
    // The remaining messages only repeat this error.
    if (is_gap || rewrite != nullptr)
      break;
  }
  if (llvm::Regex("on both MAP and [A-Z]+ clauses on a TARGET construct").match(explained))
    explained.insert(explained.size() - 1,
                     help("flang also says this of a clause on an enclosing construct; then move the target "
                          "construct into a procedure of its own"));
  return explained;
}

} // namespace ferry::compiler
