#pragma once

#include "runtime/observers/observer.h"
#include "support/settings/settings.h"

namespace ferry {

/// Adds operations up by their place in the source, and reports at exit as the settings ask.
std::unique_ptr<Observer> make_profiler(const Settings &settings);

} // namespace ferry
