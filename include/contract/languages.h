// The passes state a Fortran construct's language in the first word of its location, which compilers leave 0.
#pragma once

namespace ferry::abi {

/// Only in Fortran may a mapped variable be a descriptor.
constexpr int fortran_language = 2;

} // namespace ferry::abi
