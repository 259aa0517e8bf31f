#pragma once

namespace ferry {

/// On the CPU device a kernel's fault is a signal. From now on, where the program has no handler of its own,
/// such a signal first prints which kernel it came from, and then ends the process as it would have.
void explain_cpu_faults();

/// From now on, host code that crashes on an address of the simulator's memory says so first.
void explain_host_accesses();

/// Has a segmentation fault in a construct's copy name the construct and the variable first.
void explain_failed_copies();

} // namespace ferry
