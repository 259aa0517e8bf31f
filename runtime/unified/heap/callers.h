#pragma once

#include "support/base/range.h"

namespace ferry::heap {

/// On whose behalf a call is made.
enum class Caller : std::uint8_t {
  /// The GPU's driver, Ferry or mimalloc. Kernels never reach their memory.
  runtime,
  /// The C library, libomp or MPI, or a thread of another library's. Their memory may go to the program, but
  /// they
  /// may be in a state in which the driver must not be started.
  system,
  program,
};

bool is_runtime_code(Address address);

/// It allocates nothing, and never waits for a library's constructors.
Caller classify_caller(Address return_address);

} // namespace ferry::heap
