// `ferry serve`: lends this machine's devices to programs elsewhere.
#pragma once

#include <string>

namespace ferry {

/// Serves one client through standard input and output. Returns the exit status.
int serve_standard_streams();

/// Serves this user's clients, each from a process of its own, until a signal ends it.
[[noreturn]] void serve_socket(const std::string &path);

} // namespace ferry
