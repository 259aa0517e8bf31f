#pragma once

#include "runtime/observers/observer.h"

namespace ferry {

/// Writes a Chrome trace to the file that `pattern` names. Null, with a warning, if that cannot be created.
std::unique_ptr<Observer> make_trace(const std::string &pattern);

} // namespace ferry
