// The two forms in which a program describes a section that is not contiguous. Each function reads the
// section into `shape`, and makes `item` its span.
#pragma once

#include "include/contract/layouts.h"
#include "runtime/mapping/clauses.h"

namespace ferry::abi {

/// How many items follow the one at `index` to describe it, as in section_items.h; 0 for an ordinary item.
std::size_t count_section_items(const MapArrays &maps, std::size_t index);
void decode_section_items(const MapArrays &maps, std::size_t index, std::size_t count, MapItem &item,
                          StridedCopy &shape);

/// Reads clang's own form, the `StrideRecord`s; see stride_records.cpp.
void decode_stride_records(const MapArrays &maps, std::size_t index, MapItem &item, StridedCopy &shape);

/// Places the shape at `begin`, and makes `item` its span.
void set_span(MapItem &item, StridedCopy &shape, Address begin);

} // namespace ferry::abi
