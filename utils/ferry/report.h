// `ferry report`: merges the JSON profiles of a job's ranks.
#pragma once

#include <string>
#include <vector>

namespace ferry {

/// Prints the merged table and the imbalance. Throws if a file is not a profile.
int print_report(const std::vector<std::string> &files);

} // namespace ferry
