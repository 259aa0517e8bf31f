// The executable and shared libraries that this process has loaded.
#pragma once

#include "support/base/range.h"

#include <optional>
#include <string>
#include <vector>

namespace ferry {

struct LoadedObject {
  /// Empty for the executable.
  std::string path;
  /// From its first segment to its last.
  Range extent;
  /// What the loader has added to the addresses in the file.
  Address bias = 0;

  bool operator==(const LoadedObject &) const = default;
};

std::vector<LoadedObject> loaded_objects();
std::optional<LoadedObject> object_holding(Address address);

/// The code and the constants of the object that holds the address, which nothing can write.
std::vector<Range> read_only_parts_of(Address address);

/// The thread-local variables of one object, for the calling thread. Empty if the address is not among any.
Range thread_variables_holding(Address address);

/// The names of the symbols, symbol versions and libraries that the object holding the address defines or
/// needs. Empty if no object holds it.
std::vector<std::string> dynamic_names_of(Address address);

/// The folder of the library or program that this code is in, with links resolved.
std::string own_folder();

/// Grows whenever a library is loaded.
std::uint64_t count_loads();

/// "solver+0x12ab", which addr2line takes, for the call that returns to `address`.
std::string describe_caller(Address address);

} // namespace ferry
