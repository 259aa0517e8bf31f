// How the flang plugin has the host runtime map a value with its components.
#pragma once

namespace ferry::contract {

/// It takes a mapper's arguments, and then flang's table of the elements' type. If that is null, the item is
/// the data of the descriptor at its base, which gives the type and the size.
constexpr const char *fortran_mapper_entry = "__ferry_map_fortran_values";

} // namespace ferry::contract
