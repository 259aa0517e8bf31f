// Inside Ferry a failure is an Error. It gains context on its way up, and is caught and printed once, at
// the C boundary.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace ferry {

class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The process is exiting and the device's driver has already gone. Not the program's fault.
class DriverGone : public Error {
public:
  using Error::Error;
};

/// A kernel has failed, and with it all work on its device.
class DeviceFault : public Error {
public:
  using Error::Error;
};

template <class... Args> [[noreturn, gnu::cold]] void fail(fmt::format_string<Args...> text, Args &&...args) {
  throw Error(fmt::format(text, std::forward<Args>(args)...));
}

/// Further lines of a message, to append to it: a fact, and a remedy.
inline std::string note(const std::string &text) { return "\n  note: " + text; }
inline std::string help(const std::string &text) { return "\n  help: " + text; }

/// These write to stderr in one piece, so that threads and ranks do not interleave.
void print_message(const char *label, std::string_view message) noexcept;
void print_error(std::string_view message) noexcept;
void print_warning(std::string_view message) noexcept;

/// Prints the error and aborts. `exit` would run destructors that may want a lock the caller holds.
[[noreturn]] void die(std::string_view message) noexcept;

} // namespace ferry
