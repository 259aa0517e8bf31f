#pragma once

#include "runtime/observers/observer.h"

namespace ferry {

/// Prints what LIBOMPTARGET_INFO's `bits` ask for. They may change at any time.
std::unique_ptr<Observer> make_log(const std::atomic<std::uint32_t> &bits);

} // namespace ferry
