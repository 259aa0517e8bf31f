// A `do concurrent` cannot copy an assumed-size array. In a program without data directives the host has all
// the current values, and so can run the loop itself.
#pragma once

#include "include/contract/layouts.h"
#include "runtime/constructs/target.h"

namespace ferry::abi {

/// Whether the kernel would fault on such an array, and the host can take its place. It warns the first time.
bool must_run_on_host(const MapArrays &maps, Target &target, const char *location);

} // namespace ferry::abi
