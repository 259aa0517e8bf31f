// Flang's tables of derived types, as far as mapping needs them.
#pragma once

#include "include/contract/layouts.h"

#include <array>
#include <variant>

namespace ferry::abi {

struct FortranDimension {
  std::int64_t lower;
  std::int64_t extent;
  std::int64_t stride;
};

/// A descriptor of a derived type ends in the address of that type's table, and room for a parameter.
template <class Element, std::size_t Rank> struct FortranPointer {
  FortranDescriptor head;
  [[no_unique_address]] std::conditional_t<Rank == 0, std::monostate, std::array<FortranDimension, Rank>>
      dimensions;
  std::array<const void *, 2> addendum;

  const Element *data() const { return static_cast<const Element *>(head.data); }
};

struct FortranValue {
  std::uint8_t genre;
  std::int64_t value;
};

struct FortranType;

struct FortranComponent {
  enum Genre : std::uint8_t { data = 1, pointer, allocatable };
  static constexpr std::uint8_t derived_category = 6;

  FortranDescriptor name;
  Genre genre;
  std::uint8_t category;
  std::uint8_t kind;
  std::uint8_t rank;
  std::uint64_t offset;
  FortranValue length;
  FortranPointer<FortranType, 0> derived;
  FortranPointer<FortranValue, 1> parameters;
  /// The lower and the upper bound of each dimension.
  FortranPointer<FortranValue, 2> bounds;
  const void *initial_value;
};

struct FortranType {
  FortranPointer<void, 1> bindings;
  FortranDescriptor name;
  std::uint64_t size;
  FortranPointer<FortranType, 0> uninstantiated;
  /// The descriptors of two lists of numbers.
  std::array<std::byte, 2 * (sizeof(FortranDescriptor) + sizeof(FortranDimension))> kinds;
  /// The parent type's part is the first.
  FortranPointer<FortranComponent, 1> components;
};

} // namespace ferry::abi
