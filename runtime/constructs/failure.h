// What becomes of a failure that cannot be returned to the program.
#pragma once

#include "runtime/constructs/target.h"

namespace ferry {

/// Ends the process, unless it is ending anyway and has lost its driver.
void report_failure(const std::exception &failure, std::string_view message) noexcept;
/// The same for a construct that has been started.
void fail_construct(Target &target, Construct &construct, const std::exception &failure) noexcept;

} // namespace ferry
