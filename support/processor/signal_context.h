// What the third argument of a signal handler tells about a fault.
#pragma once

#include "support/base/range.h"

#include <ucontext.h>

namespace ferry {

Address faulting_instruction(const ucontext_t &context);
/// For a segmentation fault: whether the access was a write.
bool is_write_fault(const ucontext_t &context);

} // namespace ferry
