// LLVM's <omp.h>, and the names of OpenMP 5.2 that it lacks.
#pragma once

#include_next <omp.h>

// NOLINTBEGIN: the specification's names, in C
#ifndef omp_initial_device
enum { omp_initial_device = -1 };
#endif
#ifndef omp_invalid_device
enum { omp_invalid_device = -2 };
#endif
// NOLINTEND
