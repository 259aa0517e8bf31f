#include "support/base/error.h"

#include "support/os/c_streams.h"
#include "support/os/fortran_units.h"
#include "support/os/job.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace ferry {

void print_message(const char *label, std::string_view message) noexcept {
  std::array<char, 32> rank{};
  if (job_place().rank)
    std::snprintf(rank.data(), rank.size(), "[rank %zu] ", *job_place().rank);
  std::fprintf(stderr, "%sferry: %s: %.*s\n", rank.data(), label, static_cast<int>(message.size()),
               message.data());
}

void print_error(std::string_view message) noexcept { print_message("error", message); }
void print_warning(std::string_view message) noexcept { print_message("warning", message); }

void die(std::string_view message) noexcept {
  // A GPU fault fails every thread that uses the device. The first reports it, and the others sleep here
  // until its abort ends the process.
  static std::atomic<pid_t> dying{0};
  if (const pid_t self = getpid(); dying.exchange(self) == self)
    sleep(5);
  // Abort would drop what the program has written.
  flush_c_streams();
  print_error(message);
  // This comes last, since flushing ends the program if this thread is within a Fortran `print`.
  flush_fortran_units();
  std::abort();
}

} // namespace ferry
