// The two forms in which a program describes a section that is not contiguous. Each function reads the
// section into `shape`, and makes `item` its span.
#pragma once

#include "runtime/abi/layouts.h"
#include "runtime/mapping/clauses.h"

namespace ferry::abi {

/// The number of items that follow the one at `index` to describe it, in the form of section_items.h; mostly
/// 0.
std::size_t count_section_items(const MapArrays &maps, std::size_t index);
void decode_section_items(const MapArrays &maps, std::size_t index, std::size_t count, MapItem &item,
                          StridedCopy &shape);

/// Clang's own form. Throws where that could mean more than one section.
void decode_stride_records(const MapArrays &maps, std::size_t index, MapItem &item, StridedCopy &shape);

} // namespace ferry::abi
