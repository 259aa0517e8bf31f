// What Ferry's compilers add to the arguments of a construct's entry point.
#pragma once

namespace ferry::abi {

/// It stands in the first word of a construct's location, which compilers leave 0. Only in Fortran may a
/// mapped variable be a descriptor.
constexpr int fortran_language = 2;

/// The device number of a construct that has no `device` clause.
constexpr long no_device_clause = -1;
/// The front ends add this to the number in a `device` clause, since `omp_initial_device` is -1 too.
constexpr long named_device_offset = 1L << 32;
constexpr long named_host = named_device_offset - 1;

} // namespace ferry::abi
