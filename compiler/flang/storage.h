// Takes a variable apart into its address and the numbers that describe it, and puts it together again. A
// kernel that gets those numbers as arguments needs no descriptor on the device.
#pragma once

#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

struct Storage {
  /// The first element's. Null if the variable is absent, or has no data.
  Value address;
  bool may_be_null = false;
  /// For a descriptor that may be absent, whether it is there.
  Value is_present;
  Value element_size;
  /// For a polymorphic variable, the address of its type's table as a number.
  Value dynamic_type;
  Values lower_bounds;
  Values extents;
  /// In bytes. Empty if the elements are contiguous.
  Values strides;
  /// The bytes from the lowest element to the end of the highest. They start `offset` from `address`.
  Value offset;
  Value size;
};

/// The type of the variable's elements.
mlir::Type element_of(mlir::Type variable);
/// Whether this is an allocatable or a pointer, whose descriptor the program can change.
bool has_mutable_descriptor(mlir::Type variable);
/// Whether it is a derived type with allocatable components, at any depth.
bool has_allocatables(mlir::Type type);
/// The same for pointer components, also those of allocatable components.
bool has_pointers(mlir::Type type);
/// For a variable that has a descriptor.
bool has_contiguous_elements(Value variable);
/// Empty if only a descriptor knows it, and for a derived type that holds a descriptor.
std::optional<std::uint64_t> find_fixed_size(mlir::ModuleOp module, mlir::Type data);

/// For a type of a fixed size.
Value compute_size(FirBuilder &builder, mlir::Type type);

Storage take_apart(FirBuilder &builder, Value variable, bool may_be_absent);
/// The address that is `bytes` further on.
Value advance(FirBuilder &builder, Value address, Value bytes);
/// Fills in `offset` and `size`.
void measure(FirBuilder &builder, Storage &storage);
Value put_together(FirBuilder &builder, mlir::Type variable, const Storage &storage);

} // namespace ferry::fortran
