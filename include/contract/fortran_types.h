// Flang's tables of derived types. GPU code compiles this file too, so it uses no library.
#pragma once

// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace ferry::contract {

/// The descriptor by which one table points at another. That of a derived type has two more words.
template <class Element, unsigned Rank, bool IsOfDerivedType = true> struct TableLink {
  const Element *data;
  long words[2 + 3 * Rank + (IsOfDerivedType ? 2 : 0)];

  constexpr unsigned long count() const
    requires(Rank == 1)
  {
    return data != nullptr ? words[3] : 0;
  }
};
using TableName = TableLink<char, 0, false>;

struct FortranValue {
  unsigned char genre;
  long value;
};

struct FortranType;

struct FortranComponent {
  enum Genre : unsigned char { data = 1, pointer, allocatable };
  enum Category : unsigned char { integer, unsigned_integer, real, complex, character, logical, derived };

  TableName name;
  Genre genre;
  Category category;
  unsigned char kind;
  unsigned char rank;
  unsigned long offset;
  FortranValue length;
  TableLink<FortranType, 0> type;
  TableLink<FortranValue, 1> parameters;
  /// The lower and the upper bound of each dimension.
  TableLink<FortranValue, 2> bounds;
  const void *initial_value;

  /// For an array that lies in the value itself. `limits` is where the caller can read `bounds`.
  constexpr unsigned long count_elements(const FortranValue *limits) const {
    unsigned long count = 1;
    for (unsigned long axis = 0; axis < rank; ++axis) {
      const long extent = limits[2 * axis + 1].value - limits[2 * axis].value + 1;
      count *= extent > 0 ? extent : 0;
    }
    return count;
  }
  /// For a pointer or an allocatable.
  constexpr unsigned long descriptor_size() const {
    return (3 + 3UL * rank + (category == derived ? 2 : 0)) * sizeof(long);
  }
};

struct FortranProcedurePointer {
  TableName name;
  unsigned long offset;
  const void *initial_value;
};

struct FortranBinding {
  const void *procedure;
  TableName name;
};

struct FortranType {
  TableLink<FortranBinding, 1> bindings;
  TableName name;
  unsigned long size;
  TableLink<FortranType, 0> uninstantiated;
  TableLink<long, 1, false> kinds;
  TableLink<char, 1, false> kinds_of_lengths;
  /// The parent type's part is the first.
  TableLink<FortranComponent, 1> components;
  TableLink<FortranProcedurePointer, 1> procedure_pointers;
  TableLink<void, 1> special_bindings;
  unsigned special_binding_bits;
  bool has_parent;
  bool needs_no_initialization;
  bool needs_no_destruction;
  bool needs_no_finalization;
  bool has_no_defined_assignment;
};

/// The library has two versions of many routines. The one for values that are more than their bytes has this
/// in place of `_FortranA`.
constexpr const char *derived_routine_prefix = "__ferry_derived_";
/// `procedure (table, slot)` in GPU code.
constexpr const char *binding_lookup_entry = "__ferry_find_binding";

} // namespace ferry::contract
// NOLINTEND(modernize-avoid-c-arrays)
