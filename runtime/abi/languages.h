// The wrappers state a data construct's language in the first word of its location, which compilers leave 0.
#pragma once

namespace ferry::abi {

/// C or C++, where nothing is a Fortran descriptor.
constexpr int c_language = 1;

} // namespace ferry::abi
