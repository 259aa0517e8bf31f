// A Fortran program's output waits in buffers of its own run-time library, where `fflush` does not reach.
#pragma once

namespace ferry {

/// The wrappers export this function of flang's from a program that has Fortran.
constexpr const char *fortran_flush = "_FortranAFlush";

/// Does nothing in a program without Fortran.
void flush_fortran_units();

} // namespace ferry
