// Lets Ferry look at a segmentation fault before the program's own handler does.
#pragma once

#include "support/base/range.h"

namespace ferry {

struct MemoryFault {
  Address address = 0;
  Address instruction = 0;
  bool writes = false;
};

/// Runs in the signal handler. Returns true to retry the instruction, and false to pass the fault on.
using FaultFilter = bool (*)(const MemoryFault &);

/// The filter that was added last runs first. Adding a filter again reinstalls Ferry's signal handler, if the
/// program has installed its own since.
void filter_memory_faults(FaultFilter filter);

/// If not, a fault that the filters pass on ends the process. A signal handler may call this.
bool program_handles_memory_faults();

} // namespace ferry
