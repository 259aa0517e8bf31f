// Runs other programs. Each word of a command reaches the program as it is, with no shell in between.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace ferry {

using Command = std::vector<std::string>;

/// As the shell would find it; empty if it is nowhere on PATH.
std::filesystem::path find_program(const std::string &name);

/// Descriptors for the child's standard streams. With -1, the child inherits this process's stream.
struct Redirections {
  int input = -1;
  int output = -1;
  int errors = -1;
};

/// Throws if the program cannot be started.
pid_t start_process(const Command &command, Redirections redirections = {});
/// Puts a status from `waitpid` into words, such as "exited with status 1".
std::string describe_exit(int status);

/// Returns the exit status, or 128 plus the signal. It is -1 if something else in this process has collected
/// the child. Throws if the program cannot be started.
int run_process(const Command &command, Redirections redirections = {});

struct Outcome {
  bool succeeded = false;
  /// The program's standard output and error together, or the reason why it could not be started.
  std::string output;
};
Outcome capture(const Command &command);

/// Replaces this process. If that fails it returns errno.
int replace_process(const Command &command);

} // namespace ferry
