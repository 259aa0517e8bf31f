// Has the program's Fortran library carry out an output statement of GPU code.
#pragma once

#include <string_view>

namespace ferry {

/// include/contract/messages.h has the form of `items`.
void write_fortran_record(int unit, std::string_view items);

} // namespace ferry
