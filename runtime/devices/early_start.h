// The NVIDIA driver takes about 0.3 s to start, which can pass while the program sets itself up.
#pragma once

#include "runtime/images/program.h"

namespace ferry {

/// For each library that has been registered. The executable is the last.
void start_driver_early(const Library &library);
/// The caller does not hold the loader's lock.
void await_early_start();

} // namespace ferry
