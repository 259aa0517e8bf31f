// What Ferry's compilers add to the arguments of a construct's entry point.
#pragma once

namespace ferry::abi {

/// It stands in the first word of a construct's location, which compilers leave 0. Only in Fortran may a
/// mapped variable be a descriptor.
constexpr int fortran_language = 2;

/// The front ends add this to the number in a `device` clause, since -1 also stands for no clause.
constexpr long named_device_offset = 1L << 32;

} // namespace ferry::abi
