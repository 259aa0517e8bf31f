// Clang's report of its crash is a trace of its own code. This adds where in the source it was, and what to
// do.
#include "compiler/clang/compilation.h"
#include "support/base/error.h"

#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Signals.h>

namespace ferry::front_end {
namespace {

/// The innermost place among those that clang says it is working on. Empty if it has named none.
std::string find_place() {
  const llvm::Regex located("^([^:]+:[0-9]+):[0-9]+");
  for (const auto *entry = static_cast<const llvm::PrettyStackTraceEntry *>(llvm::SavePrettyStackState());
       entry != nullptr; entry = entry->getNextEntry()) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    entry->print(stream);
    if (llvm::SmallVector<llvm::StringRef> parts; located.match(text, &parts))
      return parts[1].str();
  }
  return {};
}

void explain_crash(void *file) {
  const std::string place = find_place();
  llvm::errs() << fmt::format("ferry: error: {}: clang has crashed on {}{}\n",
                              place.empty() ? *static_cast<std::string *>(file) : place,
                              place.empty() ? "this file" : "the block of code that starts at this line",
                              help("write that code in another way, such as with its combined directives "
                                   "apart or in a function of its own"));
}

} // namespace

void explain_crashes(llvm::StringRef file) {
  // Clang's tools compile many files in one process, and LLVM has room for only a few handlers.
  static std::string current_file;
  if (std::exchange(current_file, file.str()).empty())
    llvm::sys::AddSignalHandler(explain_crash, &current_file);
}

} // namespace ferry::front_end
