// What becomes of a failure that cannot be returned to the program.
#pragma once

#include "runtime/constructs/target.h"

namespace ferry {

/// Prints the message and ends the process. If the driver has already shut down, it only warns, once.
void report_failure(const std::exception &failure, std::string_view message) noexcept;
/// The same for a construct that has been started.
void fail_construct(Target &target, Construct &construct, const std::exception &failure) noexcept;

} // namespace ferry
