#pragma once

#include <string>
#include <vector>

namespace ferry {

struct Outcome {
  bool succeeded = false;
  /// Its standard output and error, together.
  std::string output;
};

/// Each word reaches the program as it is.
Outcome capture(const std::vector<std::string> &command);

/// Puts `indent` before each line, and ends the last.
std::string indented(const std::string &text, const std::string &indent);

} // namespace ferry
