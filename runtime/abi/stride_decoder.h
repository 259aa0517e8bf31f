#pragma once

#include "runtime/abi/layouts.h"
#include "runtime/mapping/clauses.h"

namespace ferry::abi {

/// Reads the section of a strided update into `shape`, and makes `item` its span.
void decode_strides(const MapArrays &maps, std::size_t index, MapItem &item, StridedCopy &shape);

} // namespace ferry::abi
