#pragma once

#include "runtime/observers/profile/profile.h"

namespace ferry {

/// Throws an Error that names the file, if it is not a JSON profile of a known version.
Profile read_profile(const std::string &path);

} // namespace ferry
