// Whole-array assignment and `allocate`, for values that are only their bytes. These are inlined, so that a
// descriptor of fixed shape folds away.
#include "runtime/gpu/fortran/allocation.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's names
namespace ferry::device {
namespace {

/// A string is cut, or filled with blanks.
FERRY_INLINE void copy_elements(const Descriptor &to, const Descriptor &from) {
  for (u64 index = 0, count = to.count(); index < count; ++index) {
    u8 *element = to.element(index);
    copy_element(element, from.element(index), min(to.element_size, from.element_size));
    for (u64 at = from.element_size; at < to.element_size; ++at)
      element[at] = ' ';
  }
}

FERRY_INLINE void copy_through_heap(const Descriptor &to, const Descriptor &from) {
  const u64 count = to.count();
  const u64 size = to.element_size;
  auto *copy = allocate_bytes<u8>(count * size);
  for (u64 index = 0; index < count; ++index) {
    copy_element(copy + index * size, from.element(index), min(size, from.element_size));
    for (u64 at = from.element_size; at < size; ++at)
      copy[index * size + at] = ' ';
  }
  for (u64 index = 0; index < count; ++index)
    copy_element(to.element(index), copy + index * size, size);
  __ferry_free(copy);
}

FERRY_INLINE void assign(Descriptor &to, const Descriptor &from, bool keeps_length) {
  const u64 size = keeps_length ? to.element_size : from.element_size;
  if (to.attribute == Descriptor::allocatable &&
      (to.data == nullptr || !has_shape_of(to, from) || to.element_size != size)) {
    // The source may be a part of the old array.
    u8 *old = to.data;
    to.element_size = size;
    take_shape(to, from);
    allocate(to);
    copy_elements(to, from);
    __ferry_free(old);
  } else if (!has_shape_of(to, from)) {
    fail("the two sides of an array assignment have different shapes");
  } else if (to.count() != 0 && may_overlap(to, from)) {
    copy_through_heap(to, from);
  } else {
    copy_elements(to, from);
  }
}

} // namespace

FERRY_HOT_ENTRY void *__ferry_allocate_private(u64 size) { return allocate_bytes<void>(size); }

FERRY_HOT_ENTRY void _FortranAAssign(Descriptor &to, const Descriptor &from, const char *, i32) {
  assign(to, from, false);
}
FERRY_HOT_ENTRY void _FortranAAssignTemporary(Descriptor &to, const Descriptor &from, const char *, i32) {
  assign(to, from, false);
}
FERRY_HOT_ENTRY void _FortranAAssignExplicitLengthCharacter(Descriptor &to, const Descriptor &from,
                                                            const char *, i32) {
  assign(to, from, true);
}
FERRY_HOT_ENTRY void _FortranAShallowCopyDirect(const Descriptor &to, const Descriptor &from, const char *,
                                                i32) {
  copy_elements(to, from);
}

// A contiguous copy of an argument.
FERRY_HOT_ENTRY void _FortranACopyInAssign(Descriptor &copy, const Descriptor &argument, const char *, i32) {
  __builtin_memcpy(&copy, &argument, __builtin_offsetof(Descriptor, dimensions));
  copy.attribute = Descriptor::allocatable;
  take_shape(copy, argument);
  copy.set_table(argument.table());
  allocate(copy);
  copy_elements(copy, argument);
}
FERRY_HOT_ENTRY void _FortranACopyOutAssign(const Descriptor *argument, Descriptor &copy, const char *, i32) {
  if (argument != nullptr)
    copy_elements(*argument, copy);
  __ferry_free(copy.data);
  copy.data = nullptr;
}

FERRY_HOT_ENTRY void _FortranAAllocatableSetBounds(Descriptor &array, i32 axis, i64 lower, i64 upper) {
  // An array that is allocated keeps its bounds, and the allocation then fails.
  if (array.attribute != Descriptor::allocatable || array.data == nullptr)
    array.dimensions[axis] = {upper < lower ? 1 : lower, max(upper - lower + 1, i64{0}), 0};
}
FERRY_HOT_ENTRY void _FortranAAllocatableApplyMold(Descriptor &array, const Descriptor &mold, i32) {
  if (array.attribute == Descriptor::allocatable && array.data != nullptr)
    return;
  array.element_size = mold.element_size;
  take_shape(array, mold);
}
FERRY_HOT_ENTRY void _FortranAAllocatableInitCharacterForAllocate(Descriptor &array, i64 length, i32 kind,
                                                                  i32, i32) {
  if (array.data == nullptr)
    array.element_size = length * kind;
}
FERRY_HOT_ENTRY i32 _FortranAAllocatableAllocate(Descriptor &array, i64 *, bool has_status,
                                                 const Descriptor *message, const char *, i32, void *) {
  return allocate_variable(array, has_status, message);
}
FERRY_HOT_ENTRY i32 _FortranAAllocatableAllocateSource(Descriptor &array, const Descriptor &source,
                                                       bool has_status, const Descriptor *message,
                                                       const char *, i32) {
  const i32 status = allocate_variable(array, has_status, message);
  if (status == success)
    copy_elements(array, source);
  return status;
}
FERRY_HOT_ENTRY i32 _FortranAAllocatableDeallocate(Descriptor &array, bool has_status,
                                                   const Descriptor *message, const char *, i32) {
  if (array.data == nullptr)
    return report_not_allocated(has_status, message);
  __ferry_free(array.data);
  array.data = nullptr;
  return success;
}
FERRY_HOT_ENTRY i32 _FortranAMoveAlloc(Descriptor &to, Descriptor &from, void *, bool, const Descriptor *,
                                       const char *, i32) {
  if (&to == &from)
    return success;
  if (to.data != nullptr)
    _FortranAAllocatableDeallocate(to, false, nullptr, nullptr, 0);
  take_shape(to, from);
  to.element_size = from.element_size;
  to.data = from.data;
  from.data = nullptr;
  return success;
}

FERRY_HOT_ENTRY void _FortranAPointerSetBounds(Descriptor &array, i32 axis, i64 lower, i64 upper) {
  _FortranAAllocatableSetBounds(array, axis, lower, upper);
}
/// Flang calls this at each use of a Cray pointer's array.
FERRY_HOT_ENTRY void _FortranAPointerAssociateScalar(Descriptor &pointer, u8 *target) {
  pointer.data = target;
}
FERRY_HOT_ENTRY i32 _FortranAPointerAllocate(Descriptor &array, bool has_status, const Descriptor *message,
                                             const char *, i32, void *) {
  return allocate_variable(array, has_status, message);
}
FERRY_HOT_ENTRY void _FortranAPointerApplyMold(Descriptor &array, const Descriptor &mold, i32 rank) {
  _FortranAAllocatableApplyMold(array, mold, rank);
}
FERRY_HOT_ENTRY i32 _FortranAPointerAllocateSource(Descriptor &array, const Descriptor &source,
                                                   bool has_status, const Descriptor *message, const char *,
                                                   i32) {
  return _FortranAAllocatableAllocateSource(array, source, has_status, message, nullptr, 0);
}
FERRY_HOT_ENTRY i32 _FortranAPointerDeallocate(Descriptor &array, bool has_status, const Descriptor *message,
                                               const char *, i32) {
  return _FortranAAllocatableDeallocate(array, has_status, message, nullptr, 0);
}
FERRY_HOT_ENTRY bool _FortranAPointerIsAssociatedWith(const Descriptor &pointer, const Descriptor *target) {
  if (target == nullptr || pointer.data == nullptr)
    return pointer.data != nullptr;
  if (pointer.data != target->data || pointer.rank != target->rank || pointer.count() == 0 ||
      !has_shape_of(pointer, *target))
    return false;
  for (u32 axis = 0; axis < pointer.rank; ++axis)
    if (pointer.dimensions[axis].extent > 1 &&
        pointer.dimensions[axis].stride != target->dimensions[axis].stride)
      return false;
  return true;
}

FERRY_HOT_ENTRY bool _FortranAIsContiguousUpTo(const Descriptor &array, i32 dimensions) {
  i64 size = array.element_size;
  for (i32 axis = 0; axis < min<i32>(dimensions, array.rank); size *= array.dimensions[axis++].extent)
    if (array.dimensions[axis].extent != 1 && array.dimensions[axis].stride != size)
      return array.count() == 0;
  return true;
}
FERRY_HOT_ENTRY bool _FortranAIsContiguous(const Descriptor &array) {
  return _FortranAIsContiguousUpTo(array, array.rank);
}
FERRY_HOT_ENTRY i64 _FortranASize(const Descriptor &array, const char *, i32) { return array.count(); }
FERRY_HOT_ENTRY i64 _FortranASizeDim(const Descriptor &array, i32 dimension, const char *, i32) {
  return Lines(array, dimension).length();
}
FERRY_HOT_ENTRY i64 _FortranALboundDim(const Descriptor &array, i32 dimension, const char *, i32) {
  return Lines(array, dimension).length() != 0 ? array.dimensions[dimension - 1].lower : 1;
}
FERRY_HOT_ENTRY void _FortranAUbound(char *result, const Descriptor &array, i32 kind, const char *, i32) {
  for (u32 axis = 0; axis < array.rank; ++axis) {
    const Dimension &dimension = array.dimensions[axis];
    const __int128 bound = dimension.extent != 0 ? dimension.lower + dimension.extent - 1 : 0;
    __builtin_memcpy(result + u64{axis} * kind, &bound, kind);
  }
}

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
