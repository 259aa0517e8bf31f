"""Kernels with inner loops, in C and Fortran, whose data is reached through structs and descriptors."""
