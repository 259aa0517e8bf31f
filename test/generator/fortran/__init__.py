"""Fortran kernels, whose subject is scoping and data."""
