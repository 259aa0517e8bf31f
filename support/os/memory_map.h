// The process's address space, as Linux lists it.
#pragma once

#include "support/base/range.h"

#include <string>
#include <vector>

namespace ferry {

struct MemoryArea {
  Range range;
  bool is_readable = false;
  bool is_writable = false;
  bool is_executable = false;
  /// A file's path, a word in brackets, or empty.
  std::string name;

  bool is_main_stack() const { return name == "[stack]"; }
};

/// In ascending order.
std::vector<MemoryArea> read_memory_map();
bool is_mapped_readable(Address address);

} // namespace ferry
