// Lets Ferry look at a segmentation fault before the program's own handler does.
#pragma once

#include "support/range.h"

namespace ferry {

struct MemoryFault {
  Address address = 0, instruction = 0;
  bool writes = false;
};

/// Runs in the signal handler. Returns true to have the instruction tried again, and false to pass the fault
/// on.
using FaultFilter = bool (*)(const MemoryFault &);

/// Later filters come first. Calling it again with the same one takes the signal back, if the program has
/// installed a handler since.
void filter_memory_faults(FaultFilter filter);

} // namespace ferry
