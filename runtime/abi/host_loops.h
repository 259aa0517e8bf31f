// A `do concurrent` cannot copy an assumed-size array or a pointer component's target, and the host cannot
// use what a kernel allocates. Where the host has all the current values, it runs such a loop itself.
//
// The flang plugin says so by empty implicit items, with flags that no other implicit item has:
// - `hold`: the item is an assumed-size array.
// - `close`: it is a descriptor of values whose unallocated components the loop may allocate.
// - `close` and `hold`: the loop does allocate, free or associate a component of those values.
// - `close` and `always`: the loop may follow their pointer components.
#pragma once

#include "include/contract/layouts.h"
#include "runtime/constructs/target.h"

namespace ferry::abi {

/// Whether the kernel cannot give the loop's result, and the host can. It warns the first time for each
/// cause.
bool must_run_on_host(const MapArrays &maps, Target &target, const char *location);

} // namespace ferry::abi
