// Flang's descriptor of an array or a scalar, which starts as the standard's `CFI_cdesc_t`.
#pragma once

#include "runtime/gpu/gpu.h"

namespace ferry::device {

struct Dimension {
  i64 lower;
  i64 extent;
  i64 stride;
};

struct Descriptor {
  static constexpr u32 most_dimensions = 15;
  static constexpr i32 flang_version = 20240719;
  enum Attribute : u8 { other, pointer, allocatable };
  /// Logicals of more than one byte have the codes of `int_least16_t` and the two after it.
  enum Type : u8 {
    integer_1 = 7,
    integer_8 = 10,
    logical_2 = 13,
    logical_8 = 15,
    real_4 = 27,
    real_8,
    complex_4 = 34,
    complex_8,
    logical_1 = 39,
    character,
    derived = 42,
  };

  u8 *data;
  u64 element_size;
  i32 version;
  u8 rank;
  Type type;
  Attribute attribute;
  u8 extra;
  /// Only `rank` of them exist. Strides are in bytes.
  Dimension dimensions[most_dimensions]; // NOLINT(modernize-avoid-c-arrays)

  FERRY_INLINE bool is_integer() const { return type >= integer_1 && type <= integer_8; }
  FERRY_INLINE bool is_logical() const {
    return type == logical_1 || (type >= logical_2 && type <= logical_8);
  }

  /// The address of a derived type's table follows the dimensions. It is the host's, or that of a stand-in.
  FERRY_INLINE bool has_addendum() const { return (extra & 1U) != 0; }
  FERRY_INLINE const void *table() const {
    return has_addendum() ? *reinterpret_cast<const void *const *>(&dimensions[rank]) : nullptr;
  }
  FERRY_INLINE void set_table(const void *table) {
    if (has_addendum())
      *reinterpret_cast<const void **>(&dimensions[rank]) = table;
  }

  FERRY_INLINE u64 count() const {
    u64 product = 1;
    for (u32 axis = 0; axis < rank; ++axis)
      product *= max(dimensions[axis].extent, i64{0});
    return product;
  }

  /// In array element order. A scalar is the same at every index.
  FERRY_INLINE u8 *element(u64 index) const {
    u8 *address = data;
    for (u32 axis = 0; axis < rank; ++axis) {
      const u64 extent = dimensions[axis].extent;
      const u64 outer = axis + 1 < rank ? index / extent : 0;
      address += static_cast<i64>(index - outer * extent) * dimensions[axis].stride;
      index = outer;
    }
    return address;
  }
};

} // namespace ferry::device
