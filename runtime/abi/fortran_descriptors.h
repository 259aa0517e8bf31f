// `use_device_addr` of a Fortran allocatable, pointer or assumed-shape array.
//
// Flang asks for the device address of the array's descriptor, and then reads that descriptor on the host.
// Device memory cannot be read there, so it gets a stand-in: a host copy that points at the device's data.
#pragma once

#include "include/contract/layouts.h"
#include "plugin/memory/memory.h"
#include "runtime/mapping/clauses.h"
#include "support/base/range.h"

namespace ferry::abi {

/// The descriptor whose device address item `index` asks for; empty if it is any other item.
Range returned_descriptor(const MapArrays &maps, std::size_t index);

/// Whether the item is a descriptor, or a piece of one, that is not copied back.
bool is_in_descriptor(const MapArrays &maps, std::size_t index);
/// The descriptor that the item is, is a piece of, or has the data of. Empty if there is none.
Range descriptor_of_item(const MapArrays &maps, std::size_t index);
/// For such an item of a data construct. See compiler/flang/component_maps.cpp.
bool is_of_component(const MapArrays &maps, std::size_t index);

/// The address of the array's first element.
Address described_data(Range descriptor);

/// The stand-in lasts until the data region's end hands it to `drop_stand_ins`.
void *make_stand_in(Range descriptor, Address device_data);
void drop_stand_ins(const MapArrays &maps);

/// Under `use_device_addr` an array is the device's, and a region there maps it implicitly like any other.
/// Such an item needs no mapping.
void pass_device_addresses(Clauses &clauses, const Memory &memory);

} // namespace ferry::abi
