#pragma once

#include "support/base/range.h"

#include <string>

namespace ferry {

/// The place in the program's own code from which the calling thread has reached `instruction`, which may be
/// in a library such as libc. It reads "main.c:12" or, without debug information, "solver+0x12ab".
struct HostLine {
  explicit HostLine(Address instruction);

  std::string place;
  /// If `place` has no line, help on how to get one, to append to a message.
  std::string advice;
};

} // namespace ferry
