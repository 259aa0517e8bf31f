// What a CUDA toolkit can do. It need not be the one that Ferry was built with.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ferry::compiler {

bool is_toolkit(const std::filesystem::path &root);

/// As in `CUDA_VERSION`. Throws if its assembler does not run.
int toolkit_version(const std::filesystem::path &root);

/// Those of `known` that its assembler has.
std::vector<std::string> toolkit_architectures(const std::filesystem::path &root,
                                               std::vector<std::string> known);

} // namespace ferry::compiler
