#include "compiler/wrappers/response_files.h"

#include "support/os/files.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace ferry::compiler {

Command expand_response_files(const Command &arguments) {
  auto *tokenize = llvm::cl::TokenizeGNUCommandLine;
  for (const std::string &argument : arguments) {
    if (argument == "--rsp-quoting=posix")
      tokenize = llvm::cl::TokenizeGNUCommandLine;
    if (argument == "--rsp-quoting=windows")
      tokenize = llvm::cl::TokenizeWindowsCommandLine;
  }
  llvm::BumpPtrAllocator storage;
  Command expanded;
  for (const std::string &argument : arguments) {
    llvm::SmallVector<const char *> words{argument.c_str()};
    if (llvm::Error error = llvm::cl::ExpansionContext(storage, tokenize).expandResponseFiles(words))
      fail("response file '{}' includes itself, or cannot be read: {}", argument.substr(1),
           toString(std::move(error)));
    expanded.insert(expanded.end(), words.begin(), words.end());
  }
  return expanded;
}

Command fit_command_line(Command command) {
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  if (llvm::sys::commandLineFitsWithinSystemLimits(command.front(), words))
    return command;
  std::string text;
  for (std::size_t index = 1; index < command.size(); ++index)
    text += quote_argument(command[index]) + '\n';
  // The duplicated descriptor stays open in the program that is started.
  return {command.front(), fmt::format("@/proc/self/fd/{}", dup(anonymous_file("arguments", text).get()))};
}

std::string quote_argument(std::string_view word) {
  std::string quoted;
  llvm::raw_string_ostream stream(quoted);
  llvm::sys::printArg(stream, word, /*Quote=*/true);
  return quoted;
}

} // namespace ferry::compiler
