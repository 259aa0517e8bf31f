#pragma once

#include "compiler/wrappers/build.h"

namespace ferry::compiler {

/// A system's `mpi.mod` is gfortran's, which flang cannot read. This compiles one from the same library's
/// `mpif.h` into `folder`, and adds the flags with which a program finds it and the library. Throws if there
/// is no MPI.
void add_mpi(Build &build, const std::filesystem::path &folder);

} // namespace ferry::compiler
