// `ferry run`: starts any offload program on Ferry.
#pragma once

#include <string>
#include <vector>

namespace ferry {

struct RunOptions {
  /// Each sets the corresponding FERRY_ variable. An empty one leaves its variable as it is.
  std::string profile;
  std::string profile_json;
  std::string trace;
  std::string suppressions;
  std::string record;
  std::string record_launch;
  std::string record_file;
  bool check = false;
  bool strict = false;
  bool unified_memory = false;
  std::vector<std::string> command;
};

/// Replaces this process with the program. If that fails, returns the status that a shell would give.
int run_program(const RunOptions &options);

/// Sets FERRY_REMOTE, for this process and the programs that it runs.
void use_remote(const std::string &address);

} // namespace ferry
