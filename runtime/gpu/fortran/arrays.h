// What the Fortran library's functions do with descriptors.
#pragma once

#include "runtime/gpu/fortran/descriptor.h"
#include "runtime/gpu/heap.h"

namespace ferry::device {

/// After inlining the size is usually a constant, and the copy becomes a load and a store.
FERRY_INLINE void copy_element(u8 *to, const u8 *from, u64 size) {
  using Word [[gnu::may_alias]] = u32;
  if ((size | reinterpret_cast<u64>(to) | reinterpret_cast<u64>(from)) % sizeof(Word) != 0) {
    for (u64 at = 0; at < size; ++at)
      to[at] = from[at];
    return;
  }
  for (u64 at = 0; at < size / sizeof(Word); ++at)
    reinterpret_cast<Word *>(to)[at] = reinterpret_cast<const Word *>(from)[at];
}

template <class Value> FERRY_INLINE Value read(const u8 *element) {
  Value value;
  __builtin_memcpy(&value, __builtin_assume_aligned(element, alignof(Value)), sizeof value);
  return value;
}

/// Also for a logical, which is true unless it is 0.
FERRY_INLINE i64 integer_at(const Descriptor &array, u64 index) {
  const u8 *element = array.element(index);
  switch (array.element_size) {
  case 1: return read<signed char>(element);
  case 2: return read<i16>(element);
  case 4: return read<i32>(element);
  default: return read<i64>(element);
  }
}

FERRY_INLINE void set_integer(const Descriptor &array, u64 index, i64 value) {
  copy_element(array.element(index), reinterpret_cast<const u8 *>(&value), array.element_size);
}

/// Makes the array contiguous, for the extents that it has. False if the heap has no room.
FERRY_INLINE bool try_allocate(Descriptor &array) {
  u64 size = array.element_size;
  for (u32 axis = 0; axis < array.rank; ++axis) {
    array.dimensions[axis].stride = size;
    size *= max(array.dimensions[axis].extent, i64{0});
  }
  array.data = static_cast<u8 *>(__ferry_malloc(max(size, u64{1})));
  return array.data != nullptr;
}

/// The shorter string counts as filled with blanks.
FERRY_INLINE i32 compare_strings(const u8 *left, const u8 *right, u64 left_size, u64 right_size) {
  for (u64 at = 0; at < max(left_size, right_size); ++at)
    if (const i32 difference = (at < left_size ? left[at] : ' ') - (at < right_size ? right[at] : ' '))
      return difference < 0 ? -1 : 1;
  return 0;
}

[[noreturn]] FERRY_INLINE void report_no_room() {
  fail("the device heap has no room for a Fortran array; raise LIBOMPTARGET_HEAP_SIZE");
}

template <class Type> FERRY_INLINE Type *allocate_bytes(u64 size) {
  void *memory = __ferry_malloc(size);
  if (memory == nullptr)
    report_no_room();
  return static_cast<Type *>(memory);
}

FERRY_INLINE void allocate(Descriptor &array) {
  if (!try_allocate(array))
    report_no_room();
}

/// Allocates a function's result. `extent(axis)` gives its shape.
template <class Extent>
FERRY_INLINE void make_result(Descriptor &result, Descriptor::Type type, u64 element_size, u32 rank,
                              Extent extent) {
  result.element_size = element_size;
  result.type = type;
  result.rank = rank;
  for (u32 axis = 0; axis < rank; ++axis)
    result.dimensions[axis] = {1, max<i64>(extent(axis), 0), 0};
  allocate(result);
}

template <class Extent>
FERRY_INLINE void make_result(Descriptor &result, const Descriptor &model, u32 rank, Extent extent) {
  make_result(result, model.type, model.element_size, rank, extent);
}

/// An array constructor whose length is not known in advance. Its array is an allocatable, which grows as the
/// values are added.
struct ArrayConstructor {
  Descriptor *array;
  u64 count;
  u64 room;
};

/// Divides an array into *lines*: elements whose subscripts differ only in one dimension, counted from 1.
class Lines {
public:
  FERRY_INLINE Lines(const Descriptor &array, i32 dimension) : array_(array), axis_(dimension - 1) {
    if (dimension < 1 || dimension > array.rank)
      fail("an intrinsic's DIM is not a dimension of its array");
    for (u32 axis = 0; axis < axis_; ++axis)
      step_ *= array.dimensions[axis].extent;
  }

  FERRY_INLINE u64 length() const { return array_.dimensions[axis_].extent; }
  /// An extent of the array that has one element for each line, such as the result of a reduction along them.
  FERRY_INLINE i64 other_extent(u32 axis) const {
    return array_.dimensions[axis < axis_ ? axis : axis + 1].extent;
  }
  FERRY_INLINE u64 index(u64 line, u64 place) const {
    return line % step_ + step_ * (place + length() * (line / step_));
  }
  FERRY_INLINE u64 line_of(u64 index) const { return index % step_ + step_ * (index / step_ / length()); }
  FERRY_INLINE u64 place_of(u64 index) const { return index / step_ % length(); }

private:
  const Descriptor &array_;
  u32 axis_;
  u64 step_ = 1;
};

} // namespace ferry::device
