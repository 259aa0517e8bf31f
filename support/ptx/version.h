// The versions of PTX that NVIDIA's assemblers and drivers take.
#pragma once

#include <string>

namespace ferry {

/// Ferry calls functions that drivers for earlier versions of CUDA lack. Versions of CUDA are given as in
/// `CUDA_VERSION`.
constexpr int oldest_cuda_driver = 11070;

/// "12.4"
std::string format_cuda_version(int cuda_version);

/// An assembler or driver refuses PTX of a later version than its own, whatever its instructions are, and
/// clang states the latest that it knows. This states the version of that CUDA instead, if it is earlier.
std::string for_cuda_version(std::string ptx, int cuda_version);

} // namespace ferry
