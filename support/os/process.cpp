#include "support/os/process.h"

#include "support/os/files.h"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <sstream>

namespace ferry {
namespace {

std::vector<char *> argument_vector(const Command &command) {
  std::vector<char *> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string &word : command)
    arguments.push_back(const_cast<char *>(word.c_str()));
  arguments.push_back(nullptr);
  return arguments;
}

} // namespace

std::filesystem::path find_program(const std::string &name) {
  if (name.find('/') != std::string::npos)
    return name;
  const char *path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    auto candidate = std::filesystem::path(folder.empty() ? "." : folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !is_directory(candidate))
      return candidate;
  }
  return {};
}

pid_t start_process(const Command &command, Redirections redirections) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int stream = STDIN_FILENO;
  for (const int descriptor : {redirections.input, redirections.output, redirections.errors}) {
    if (descriptor >= 0)
      posix_spawn_file_actions_adddup2(&actions, descriptor, stream);
    ++stream;
  }
  // The child must not inherit the calling thread's blocked signals, or the program's ignoring of SIGCHLD.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), &actions, &attributes,
                                 argument_vector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    fail("cannot run '{}': {}", command.front(), std::generic_category().message(error));
  return child;
}

std::string describe_exit(int status) {
  return WIFEXITED(status)
             ? fmt::format("exited with status {}", WEXITSTATUS(status))
             : fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

int run_process(const Command &command, Redirections redirections) {
  const pid_t child = start_process(command, redirections);
  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      return -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Outcome capture(const Command &command) try {
  const Descriptor output = anonymous_file("ferry-output");
  const int status = run_process(command, {.output = output.get(), .errors = output.get()});
  return {status == 0, read_all(output.get())};
} catch (const Error &error) {
  return {false, error.what()};
}

int replace_process(const Command &command) {
  execvp(command.front().c_str(), argument_vector(command).data());
  return errno;
}

} // namespace ferry
