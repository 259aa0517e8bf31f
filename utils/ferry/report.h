// `ferry report`: merges the JSON profiles of a job's ranks.
#pragma once

#include <string>
#include <vector>

namespace ferry {

struct ReportOptions {
  std::vector<std::string> files;
  bool all = false;
  bool by_function = false;
  bool html = false;
};

/// Prints the merged table and the imbalance, or a page. Throws if a file is not a profile.
int print_report(const ReportOptions &options);

} // namespace ferry
