// `ferry replay`: runs a recorded launch alone.
#pragma once

#include <string>

namespace ferry {

struct ReplayOptions {
  std::string file;
  /// An empty `device`, or 0 for `teams` or `threads`, overrides nothing.
  std::string device;
  int teams = 0;
  int threads = 0;
  int repeats = 1;
  bool check = false;
};

/// Returns 1 if the result differs from the recorded one. Throws if the file cannot be replayed.
int replay_launch(const ReplayOptions &options);

} // namespace ferry
