#pragma once

#include <string_view>

namespace ferry {

/// Whether a source file is a header of the C or C++ library, of the compiler or of CUDA. Messages name the
/// user's line that led there instead.
constexpr bool is_library_source(std::string_view path) {
  constexpr auto nowhere = std::string_view::npos;
  return path.starts_with("/usr/include/") || path.find("/include/c++/") != nowhere ||
         path.find("/lib/clang/") != nowhere || path.find("-linux/include/") != nowhere ||
         path.find("/sysroot/usr/include/") != nowhere;
}

} // namespace ferry
