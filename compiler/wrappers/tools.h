// The programs that are built from this folder. Each returns its exit status, or throws an Error.
#pragma once

#include "compiler/wrappers/installation.h"
#include "compiler/wrappers/processes.h"

namespace ferry::compiler {

/// The wrappers, which docs/compilers.md describes.
int run_cc(const Installation &installation, const Command &arguments);
int run_cxx(const Installation &installation, const Command &arguments);
int run_fortran(const Installation &installation, const Command &arguments);

/// Clang runs these two in place of the toolkit's. Each runs the toolkit's, and attaches the PTX of its
/// inputs to its output, so a program carries the very code that its cubin was made from.
int run_ptxas(const Installation &installation, const Command &arguments);
int run_nvlink(const Installation &installation, const Command &arguments);

} // namespace ferry::compiler
