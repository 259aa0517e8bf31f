// Recognises the map items that clang or its plugin adds to those which the program has written.
#pragma once

#include "include/contract/layouts.h"
#include "runtime/constructs/construct.h"

namespace ferry::abi {

/// For `map(s.inner.p[0:n])` and `map(s.pointers[i][0:n])`, clang 19 adds an item for the pointer itself,
/// which OpenMP does not map.
bool is_added_pointer(const MapArrays &maps, std::size_t index);

/// For `map(s.p[0:n])`, clang 19 adds an item for the part of `s` that has the pointers, which OpenMP does
/// not map.
bool spans_only_pointers(const MapArrays &maps, std::size_t index);

/// See compiler/clang/loose_pointers.cpp. The item that follows attaches a variable of the compiler's.
bool marks_struct(const MapArrays &maps, std::size_t index);

/// Clang 19 orders the members of a class and of its bases by their indices, so the item for the part that
/// spans the named ones may lack some, or even end before it starts.
Range span_all_members(const MapArrays &maps, std::size_t index, Range given);

} // namespace ferry::abi
