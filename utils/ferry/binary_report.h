// `ferry doctor PROGRAM`
#pragma once

#include <string>

namespace ferry {

/// Lists the images in an executable or shared library, and where each would run. Returns 0 if one runs here.
int examine_binary(const std::string &name);

} // namespace ferry
