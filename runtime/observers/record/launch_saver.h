#pragma once

#include "runtime/observers/observer.h"
#include "support/settings/settings.h"

namespace ferry {

/// Saves the launch that FERRY_RECORD names.
std::unique_ptr<Observer> make_launch_saver(const Settings &settings);

} // namespace ferry
