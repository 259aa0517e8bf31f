// The intrinsics that rearrange an array, in the forms for which flang generates no inline code. Their
// results are on the device heap.
#include "runtime/gpu/fortran/arrays.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's names
namespace ferry::device {
namespace {

/// `source(index)` is the address of each element's value.
template <class Source> FERRY_INLINE void fill(const Descriptor &result, Source source) {
  for (u64 index = 0, count = result.count(); index < count; ++index)
    copy_element(result.data + index * result.element_size, source(index), result.element_size);
}

FERRY_INLINE void make_alike(Descriptor &result, const Descriptor &model, const Descriptor &shape) {
  make_result(result, model, shape.rank, [&](u32 axis) { return shape.dimensions[axis].extent; });
}

template <class Shift>
FERRY_INLINE void rotate(Descriptor &result, const Descriptor &source, i32 dimension, Shift shift) {
  const Lines lines(source, dimension);
  const i64 length = lines.length();
  make_alike(result, source, source);
  fill(result, [&](u64 index) {
    const u64 line = lines.line_of(index);
    return source.element(
        lines.index(line, (lines.place_of(index) + shift(line) % length + length) % length));
  });
}

template <class Shift>
FERRY_INLINE void shift_off(Descriptor &result, const Descriptor &source, const Descriptor *boundary,
                            i32 dimension, Shift shift) {
  const Lines lines(source, dimension);
  make_alike(result, source, source);
  for (u64 index = 0, count = result.count(), size = result.element_size; index < count; ++index) {
    const u64 line = lines.line_of(index);
    const u64 place = lines.place_of(index) + shift(line);
    u8 *element = result.data + index * size;
    if (place < lines.length() || boundary != nullptr)
      copy_element(
          element,
          place < lines.length() ? source.element(lines.index(line, place)) : boundary->element(line), size);
    else
      __builtin_memset(element, source.type == Descriptor::character ? ' ' : 0, size);
  }
}

FERRY_INLINE void transfer(Descriptor &result, const Descriptor &source, const Descriptor &mold, u32 rank,
                           i64 count) {
  make_result(result, mold, rank, [count](u32) { return count; });
  const u64 size = min(result.count() * result.element_size, source.count() * source.element_size);
  for (u64 at = 0; at < size; ++at)
    result.data[at] = source.element(at / source.element_size)[at % source.element_size];
}

} // namespace

FERRY_ENTRY void _FortranACshift(Descriptor &result, const Descriptor &source, const Descriptor &shift,
                                 i32 dimension, const char *, i32) {
  rotate(result, source, dimension, [&](u64 line) { return integer_at(shift, line); });
}
FERRY_ENTRY void _FortranACshiftVector(Descriptor &result, const Descriptor &source, i64 shift, const char *,
                                       i32) {
  rotate(result, source, 1, [shift](u64) { return shift; });
}
FERRY_ENTRY void _FortranAEoshift(Descriptor &result, const Descriptor &source, const Descriptor &shift,
                                  const Descriptor *boundary, i32 dimension, const char *, i32) {
  shift_off(result, source, boundary, dimension, [&](u64 line) { return integer_at(shift, line); });
}
FERRY_ENTRY void _FortranAEoshiftVector(Descriptor &result, const Descriptor &source, i64 shift,
                                        const Descriptor *boundary, const char *, i32) {
  shift_off(result, source, boundary, 1, [shift](u64) { return shift; });
}

FERRY_ENTRY void _FortranASpread(Descriptor &result, const Descriptor &source, i32 dimension, i64 copies,
                                 const char *, i32) {
  const u32 added = dimension - 1;
  make_result(result, source, source.rank + 1, [&](u32 axis) {
    return axis == added ? copies : source.dimensions[axis < added ? axis : axis - 1].extent;
  });
  const Lines lines(result, dimension);
  fill(result, [&](u64 index) { return source.element(lines.line_of(index)); });
}

FERRY_ENTRY void _FortranAPack(Descriptor &result, const Descriptor &source, const Descriptor &mask,
                               const Descriptor *rest, const char *, i32) {
  u64 chosen = 0;
  u64 next = 0;
  for (u64 index = 0, count = source.count(); index < count; ++index)
    chosen += integer_at(mask, index) != 0 ? 1 : 0;
  make_result(result, source, 1, [&](u32) { return rest != nullptr ? rest->count() : chosen; });
  fill(result, [&](u64 index) {
    if (index >= chosen)
      return rest->element(index);
    while (integer_at(mask, next) == 0)
      ++next;
    return source.element(next++);
  });
}

FERRY_ENTRY void _FortranAUnpack(Descriptor &result, const Descriptor &source, const Descriptor &mask,
                                 const Descriptor &rest, const char *, i32) {
  u64 next = 0;
  make_alike(result, source, mask);
  fill(result, [&](u64 index) {
    return integer_at(mask, index) != 0 ? source.element(next++) : rest.element(index);
  });
}

FERRY_ENTRY void _FortranAReshape(Descriptor &result, const Descriptor &source, const Descriptor &shape,
                                  const Descriptor *pad, const Descriptor *order, const char *, i32) {
  make_result(result, source, shape.count(), [&](u32 axis) { return integer_at(shape, axis); });
  const u64 count = result.count();
  const u64 given = source.count();
  if (count > given && (pad == nullptr || pad->count() == 0))
    fail("'reshape' has too few elements for its shape");
  for (u64 index = 0; index < count; ++index) {
    u8 *element = result.data;
    for (u64 turn = 0, rest = index; turn < result.rank; ++turn) {
      const Dimension &own = result.dimensions[order != nullptr ? integer_at(*order, turn) - 1 : turn];
      element += rest % own.extent * own.stride;
      rest /= own.extent;
    }
    copy_element(element,
                 index < given ? source.element(index) : pad->element((index - given) % pad->count()),
                 result.element_size);
  }
}

FERRY_ENTRY void _FortranATransfer(Descriptor &result, const Descriptor &source, const Descriptor &mold,
                                   const char *, i32) {
  const u64 unit = max(mold.element_size, u64{1});
  transfer(result, source, mold, mold.rank != 0 ? 1 : 0,
           round_up(source.count() * source.element_size, unit) / unit);
}
FERRY_ENTRY void _FortranATransferSize(Descriptor &result, const Descriptor &source, const Descriptor &mold,
                                       const char *, i32, i64 count) {
  transfer(result, source, mold, 1, count);
}

FERRY_ENTRY void _FortranAInitArrayConstructorVector(ArrayConstructor &list, Descriptor &array, bool,
                                                     const char *, i32) {
  list = {&array, 0, array.data != nullptr ? array.count() : 0};
  if (array.data == nullptr)
    array.dimensions[0] = {1, 0, static_cast<i64>(array.element_size)};
}

FERRY_ENTRY void _FortranAPushArrayConstructorSimpleScalar(ArrayConstructor &list, const u8 *value) {
  Descriptor &array = *list.array;
  if (list.count == list.room) {
    u8 *old = array.data;
    array.dimensions[0].extent = list.room = 2 * list.room + 16;
    allocate(array);
    copy_element(array.data, old, list.count * array.element_size);
    __ferry_free(old);
    array.dimensions[0].extent = 0;
  }
  copy_element(array.data + list.count++ * array.element_size, value, array.element_size);
  array.dimensions[0].extent = max<i64>(array.dimensions[0].extent, list.count);
}

FERRY_ENTRY void _FortranAPushArrayConstructorValue(ArrayConstructor &list, const Descriptor &values) {
  if (values.element_size != list.array->element_size)
    fail("GPU code cannot build an array of strings of another length");
  for (u64 index = 0, count = values.count(); index < count; ++index)
    _FortranAPushArrayConstructorSimpleScalar(list, values.element(index));
}

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
