// Runs the compilers and their tools.
#pragma once

#include <string>
#include <vector>

namespace ferry::compiler {

using Command = std::vector<std::string>;

inline void append(Command &command, const Command &more) {
  command.insert(command.end(), more.begin(), more.end());
}

/// As the shell would find it; empty if it is nowhere on PATH.
std::string find_tool(const std::string &name);

/// Returns the exit status. If `errors` is not null, it gets what the tool writes to its standard error.
/// Throws if the tool cannot be started.
int run_tool(const Command &command, std::string *errors = nullptr);

struct Answer {
  bool succeeded = false;
  /// The tool's standard output and error together, or the reason why it could not be started.
  std::string text;
};
Answer query_tool(const Command &command);
/// The first line of what a tool prints; empty if it fails.
std::string ask(const Command &command);

/// Replaces the wrapper with a compiler.
[[noreturn]] void exec_compiler(const Command &command);

} // namespace ferry::compiler
