#pragma once

#include "runtime/observers/observer.h"

namespace ferry {

/// Finds mapping bugs by comparing the host's and the device's copies around every kernel and transfer. It
/// runs one construct at a time. Mappings must have been placed with guard zones.
std::unique_ptr<Observer> make_checker();

} // namespace ferry
