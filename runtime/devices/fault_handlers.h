#pragma once

namespace ferry {

// None of these touches a signal that the program handles itself.

/// On the CPU device a kernel's fault is a signal. From now on such a signal first prints which kernel it
/// came from, and then ends the process as it would have.
void explain_cpu_faults();

/// From now on, if host code crashes on the memory of a simulated or remote device, a message says so first.
void explain_host_accesses();

/// From now on, a segmentation fault in a construct's copy first prints the construct and the variable.
void explain_failed_copies();

} // namespace ferry
