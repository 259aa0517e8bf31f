// Where the rest of Ferry lies, relative to the `ferry` command.
#pragma once

#include <filesystem>

namespace ferry {

inline std::filesystem::path bin_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}
inline std::filesystem::path library_folder() { return bin_folder().parent_path() / "lib"; }

} // namespace ferry
