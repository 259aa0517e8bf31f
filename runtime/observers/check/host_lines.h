#pragma once

#include "support/range.h"

#include <string>

namespace ferry {

/// Where the program's own code is that has led the calling thread to `instruction`, which may be in a
/// library such as libc: "main.c:12", or else "solver+0x12ab".
struct HostLine {
  explicit HostLine(Address instruction);

  std::string place;
  /// On how to get a line, if there is none; to append to a message.
  std::string advice;
};

} // namespace ferry
