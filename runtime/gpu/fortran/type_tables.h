// GPU code reads the device's copies of the host's tables of derived types. See
// compiler/passes/analysis/vtable_keys.h.
#pragma once

#include "include/contract/fortran_types.h"
#include "runtime/gpu/fortran/descriptor.h"

extern "C" {
const void *__ferry_find_vtable_word(const void *word);
/// `table` is the host's, a stand-in, or null. One type has one result.
const ferry::contract::FortranType *__ferry_find_type(const void *table);
}

namespace ferry::device {

using Type = contract::FortranType;
using Component = contract::FortranComponent;

/// The copy of what a table points at.
template <class Element> FERRY_INLINE const Element *follow(const Element *in_host) {
  return static_cast<const Element *>(__ferry_find_vtable_word(in_host));
}

/// Null unless the elements are of a derived type.
FERRY_INLINE const Type *type_of(const Descriptor &array) { return __ferry_find_type(array.table()); }

} // namespace ferry::device
