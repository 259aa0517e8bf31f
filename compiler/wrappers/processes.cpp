#include "compiler/wrappers/processes.h"

#include "compiler/wrappers/response_files.h"
#include "support/base/error.h"
#include "support/os/files.h"

#include <llvm/Support/Program.h>

namespace ferry::compiler {
namespace {

using Redirects = std::array<std::optional<llvm::StringRef>, 3>;

/// The child opens this name before it starts its program, while it still has the wrapper's descriptors.
std::string name_of(const Descriptor &file) { return fmt::format("/proc/self/fd/{}", file.get()); }

/// `crash` gets the name of the signal, if one has ended the tool.
int execute(const Command &command, const Redirects &redirects, std::string &crash) {
  const Command fitting = fit_command_line(command);
  const std::vector<llvm::StringRef> words(fitting.begin(), fitting.end());
  std::string problem;
  bool has_not_started = false;
  const int status = llvm::sys::ExecuteAndWait(find_tool(command.front()), words, std::nullopt, redirects, 0,
                                               0, &problem, &has_not_started);
  if (has_not_started)
    fail("cannot run '{}': {}", command.front(), problem);
  if (status >= 0)
    return status;
  crash = fmt::format("'{}' has ended abnormally: {}\n", command.front(), problem);
  return EXIT_FAILURE;
}

} // namespace

std::string find_tool(const std::string &name) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  return path ? *path : "";
}

int run_tool(const Command &command, std::string *errors) {
  std::string crash;
  if (errors == nullptr) {
    const int status = execute(command, {}, crash);
    std::fputs(crash.c_str(), stderr);
    return status;
  }
  const Descriptor file = anonymous_file("errors");
  const std::string name = name_of(file);
  const int status = execute(command, {std::nullopt, std::nullopt, name}, crash);
  *errors = read_all(file.get()) + crash;
  return status;
}

Answer query_tool(const Command &command) try {
  const Descriptor file = anonymous_file("output");
  const std::string name = name_of(file);
  std::string crash;
  const int status = execute(command, {std::nullopt, name, name}, crash);
  return {status == 0, read_all(file.get()) + crash};
} catch (const Error &error) {
  return {false, error.what()};
}

std::string ask(const Command &command) {
  const Answer answer = query_tool(command);
  return answer.succeeded ? answer.text.substr(0, answer.text.find('\n')) : "";
}

void exec_compiler(const Command &command) {
  Command fitting = fit_command_line(command);
  std::vector<char *> words;
  for (std::string &word : fitting)
    words.push_back(word.data());
  words.push_back(nullptr);
  execv(words.front(), words.data());
  fail("cannot run '{}': {}", command.front(), std::generic_category().message(errno));
}

} // namespace ferry::compiler
