#pragma once

#include <string>

namespace ferry::compiler {

/// The source of the module `mpi` and, for Open MPI, of `mpi_f08`. Both include `mpif.h`, and call its
/// routines.
std::string write_mpi_modules(const std::string &c_header, const std::string &fortran_header);

} // namespace ferry::compiler
