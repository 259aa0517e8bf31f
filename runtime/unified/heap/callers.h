#pragma once

#include "support/base/range.h"

#include <string_view>

namespace ferry::heap {

/// The kind of library that a call comes from.
enum class Caller : std::uint8_t {
  /// The GPU's driver, Ferry or mimalloc. Kernels never reach their memory.
  runtime,
  /// The C library, libomp or MPI. Their memory may go to the program, but they may be in a state in which
  /// the driver must not be started.
  system,
  program,
};

Caller classify_library(std::string_view path);

/// It allocates nothing, and never waits for a library's constructors.
Caller classify_caller(Address return_address);

/// For after a library has been unloaded, since another may get its addresses.
void forget_callers();

} // namespace ferry::heap
