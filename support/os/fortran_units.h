// A Fortran program's output waits in buffers of its own run-time library, where `fflush` does not reach.
#pragma once

#include <array>

namespace ferry {

/// The wrappers export these functions of flang's from a program that has Fortran.
inline constexpr std::array fortran_exports{"_FortranAFlush",
                                            "_FortranAioBeginExternalFormattedOutput",
                                            "_FortranAioBeginExternalListOutput",
                                            "_FortranAioOutputInteger64",
                                            "_FortranAioOutputLogical",
                                            "_FortranAioOutputReal32",
                                            "_FortranAioOutputReal64",
                                            "_FortranAioOutputComplex32",
                                            "_FortranAioOutputComplex64",
                                            "_FortranAioOutputAscii",
                                            "_FortranAioEndIoStatement"};

/// Does nothing in a program without Fortran.
void flush_fortran_units();

} // namespace ferry
