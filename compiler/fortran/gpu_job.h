#pragma once

namespace ferry::fortran {

/// Tells the plugin that flang compiles for a GPU. The value is the GPU's architecture and then its features,
/// separated by commas.
constexpr const char *gpu_variable = "_FERRY_FORTRAN_GPU";

} // namespace ferry::fortran
