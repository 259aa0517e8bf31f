#pragma once

#include "support/base/error.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>
#include <utility>

namespace ferry {

/// Throws an Error that says `action` failed, and why by errno.
[[noreturn]] inline void fail_with_errno(const char *action) {
  fail("{} failed: {}", action, std::generic_category().message(errno));
}

/// Owns a file descriptor, or none.
class Descriptor {
public:
  Descriptor() = default;
  /// Takes the result of the system call that was doing `action`, and throws if that failed.
  Descriptor(int number, const char *action) : number_(number) {
    if (number < 0)
      fail_with_errno(action);
  }
  Descriptor(Descriptor &&other) noexcept : number_(other.release()) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0)
      close(number_);
  }

  static Descriptor copy_of(int number) {
    return {fcntl(number, F_DUPFD_CLOEXEC, 0), "copying a file descriptor"};
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

private:
  int number_ = -1;
};

} // namespace ferry
