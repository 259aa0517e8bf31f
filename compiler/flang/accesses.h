// Finds what a piece of code does with a variable.
#pragma once

#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

/// An attribute of a parameter, if the procedure only reads through it.
constexpr const char *read_only_mark = "ferry.read_only";

struct Access {
  enum Kind : std::uint8_t {
    read,
    write,
    /// A call, or an operation that is not known only to read.
    unknown,
    atomic,
    /// It allocates or associates the variable.
    redefinition,
  };

  mlir::Operation *operation;
  /// The variable, or the part of it that is accessed.
  Value address;
  Kind kind;
};

/// Whether a procedure's own argument is `intent(in)`, and not a pointer.
bool is_only_read(Value argument);
Access::Kind classify_argument(fir::CallOp call, mlir::OpOperand &use);
/// The accesses within `scope`, in the order of its text. One to the variable's shape alone does not count.
llvm::SmallVector<Access> list_accesses(Value variable, mlir::Operation *scope);

/// Whether the address lies in a component of the variable, or in what one describes.
bool is_in_component(Value address, Value variable);
/// The variable that the address is a part of.
Value find_whole(Value address);

/// Whether it is a local variable that only its own name can reach, and that ends with its procedure.
bool is_plain_local(Value variable);
/// Null if no code can read a value that `construct` leaves in the plain local scalar. `ignores` names
/// accesses that are known not to.
mlir::Operation *find_later_read(Value variable, mlir::Operation *construct,
                                 llvm::function_ref<bool(const Access &)> ignores);

} // namespace ferry::fortran
