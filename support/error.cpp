#include "support/error.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace ferry {
namespace {

void print(const char *severity, std::string_view message) noexcept {
  std::fprintf(stderr, "ferry: %s: %.*s\n", severity, static_cast<int>(message.size()), message.data());
}

} // namespace

void print_error(std::string_view message) noexcept { print("error", message); }
void print_warning(std::string_view message) noexcept { print("warning", message); }

void die(std::string_view message) noexcept {
  // A GPU fault fails every thread that uses the device. The first one reports it, and ends the others.
  static std::atomic<pid_t> dying{0};
  if (const pid_t self = getpid(); dying.exchange(self) == self) sleep(5);
  // What the program has printed so far often explains the failure, and abort would drop it.
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  print_error(message);
  std::abort();
}

} // namespace ferry
