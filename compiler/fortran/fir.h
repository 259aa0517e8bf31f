// Questions about the operations of flang's own dialects. They are known by name, since their header is slow
// to compile.
#pragma once

#include <flang/Optimizer/Dialect/FIRAttr.h>
#include <flang/Optimizer/Dialect/FIRType.h>
#include <mlir/IR/Operation.h>

namespace ferry::fortran {

using VariableFlags = fir::FortranVariableFlagsEnum;

inline bool is_named(mlir::Operation *operation, llvm::StringRef name) {
  return operation != nullptr && operation->getName().getStringRef() == name;
}

inline bool has_any(mlir::Operation *declaration, VariableFlags wanted) {
  const auto flags = declaration != nullptr
                         ? declaration->getAttrOfType<fir::FortranVariableFlagsAttr>("fortran_attrs")
                         : nullptr;
  return flags && fir::bitEnumContainsAny(flags.getFlags(), wanted);
}

} // namespace ferry::fortran
