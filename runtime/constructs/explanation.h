// Describes a construct's failure: where it happened, its cause, and what to do.
#pragma once

#include "runtime/constructs/target.h"
#include "support/hooks/memory_faults.h"

namespace ferry {

/// "main.c:12: target update"; without debug information, just the construct.
std::string describe_construct(ConstructKind kind, const char *location);

/// The whole message for a failure of `construct`, which has been started.
/// If a kernel has called `exit`, this ends the process instead.
std::string explain_failure(Target &target, const Construct &construct, const std::exception &failure);

/// The message for a kernel's fault that arrives as a signal. Empty if no kernel is running.
std::string explain_crash(Target &target, std::string_view cause);

/// The message for a fault in host memory that a construct is copying; empty for any other address.
std::string explain_host_fault(Target &target, const MemoryFault &fault);

} // namespace ferry
