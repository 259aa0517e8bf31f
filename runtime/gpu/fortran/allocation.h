// What assignment and `allocate` do alike for all types.
#pragma once

#include "runtime/gpu/fortran/arrays.h"

namespace ferry::device {

/// The values of `stat=` are those of the standard's C interface.
enum Status : i32 { success = 0, is_not_allocated = 11, is_allocated = 12, has_no_memory = 19 };

FERRY_INLINE bool may_overlap(const Descriptor &one, const Descriptor &other) {
  const auto reach = [](const Descriptor &array, bool upwards) __attribute__((always_inline)) {
    const u8 *end = array.data + (upwards ? array.element_size : 0);
    for (u32 axis = 0; axis < array.rank; ++axis)
      if (const Dimension &own = array.dimensions[axis]; (own.stride > 0) == upwards)
        end += (own.extent - 1) * own.stride;
    return reinterpret_cast<u64>(end);
  };
  return reach(one, false) < reach(other, true) && reach(other, false) < reach(one, true);
}

FERRY_INLINE bool has_shape_of(const Descriptor &array, const Descriptor &model) {
  for (u32 axis = 0; axis < model.rank; ++axis)
    if (array.dimensions[axis].extent != model.dimensions[axis].extent)
      return false;
  return true;
}

FERRY_INLINE void take_shape(Descriptor &array, const Descriptor &model) {
  for (u32 axis = 0; axis < model.rank; ++axis)
    array.dimensions[axis] = model.dimensions[axis];
}

/// `message` is the variable of `errmsg=`, or null. It gets the same text as on the host.
FERRY_INLINE i32 return_status(Status status, const Descriptor *message, const char *text) {
  for (u64 at = 0; message != nullptr && at < message->element_size; ++at)
    message->data[at] = *text != 0 ? *text++ : ' ';
  return status;
}

FERRY_INLINE i32 allocate_variable(Descriptor &array, bool has_status, const Descriptor *message) {
  if (array.attribute == Descriptor::allocatable && array.data != nullptr) {
    if (!has_status)
      fail("'allocate' of an array that is already allocated");
    return return_status(is_allocated, message, "Base address is not null");
  }
  if (try_allocate(array))
    return success;
  if (!has_status)
    report_no_room();
  return return_status(has_no_memory, message, "Memory allocation failed");
}

FERRY_INLINE i32 report_not_allocated(bool has_status, const Descriptor *message) {
  if (!has_status)
    fail("'deallocate' of an array that is not allocated");
  return return_status(is_not_allocated, message, "Base address is null");
}

} // namespace ferry::device
