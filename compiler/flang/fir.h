// The operations of flang's own dialects. They are known by name, since their header is slow to compile.
#pragma once

#include "compiler/flang/steps.h"

#include <flang/Optimizer/Dialect/FIRAttr.h>
#include <flang/Optimizer/Dialect/FIRType.h>
#include <mlir/IR/Builders.h>

namespace ferry::fortran {

using VariableFlags = fir::FortranVariableFlagsEnum;

/// Stops the compilation if flang has no operation of this name, as after it has renamed one.
inline mlir::RegisteredOperationName find_operation(mlir::MLIRContext *context, llvm::StringRef name) {
  const std::optional<mlir::RegisteredOperationName> known =
      mlir::RegisteredOperationName::lookup(name, context);
  if (!known)
    stop_compilation("this flang has no operation '" + name + "', which Ferry relies on");
  return *known;
}

inline bool is_named(mlir::Operation *operation, llvm::StringRef name) {
  return operation != nullptr && operation->getName() == find_operation(operation->getContext(), name);
}

/// Returns the operation's result, or null if it has none.
inline mlir::Value make_named(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef name,
                              mlir::ValueRange operands, mlir::TypeRange result = {},
                              llvm::ArrayRef<mlir::NamedAttribute> attributes = {}) {
  mlir::Operation *made =
      builder.create(builder.getLoc(), find_operation(builder.getContext(), name).getIdentifier(), operands,
                     result, attributes);
  return result.empty() ? nullptr : made->getResult(0);
}

inline bool has_any(mlir::Operation *declaration, VariableFlags wanted) {
  const auto flags = declaration != nullptr
                         ? declaration->getAttrOfType<fir::FortranVariableFlagsAttr>("fortran_attrs")
                         : nullptr;
  return flags && fir::bitEnumContainsAny(flags.getFlags(), wanted);
}

} // namespace ferry::fortran
