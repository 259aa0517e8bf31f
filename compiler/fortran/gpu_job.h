#pragma once

namespace ferry::fortran {

/// Tells the plugin that flang compiles for a GPU, and which: its architecture and then its features, with
/// commas.
constexpr const char *gpu_variable = "_FERRY_FORTRAN_GPU";

} // namespace ferry::fortran
