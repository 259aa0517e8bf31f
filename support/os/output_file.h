#pragma once

#include "support/os/descriptor.h"

#include <string>

namespace ferry {

/// A file that only this process writes while it is open. Opening leaves its old contents in place.
struct OutputFile {
  /// `pattern` is as for `expand_file_name`. A forked child, and a process that finds the file in use by
  /// another, put their process id before the extension.
  explicit OutputFile(std::string_view pattern);

  /// Absolute, as the program may change its folder.
  std::string path;
  /// Empty if it cannot be opened, and `error` is then errno.
  Descriptor descriptor;
  int error = 0;
};

/// Whether this process was forked from the one that loaded Ferry.
bool is_forked_child();

} // namespace ferry
