// `ferry report --html`: a profile as one page that needs no other file.
#pragma once

#include "runtime/observers/profile/profile.h"

namespace ferry {

/// `seconds[site][rank]` is what each of `ranks` has added to each of the profile's sites.
std::string profile_as_page(const Profile &profile, const std::vector<std::string> &ranks,
                            const std::vector<std::vector<double>> &seconds);

} // namespace ferry
