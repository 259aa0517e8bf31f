// Finishes what the wrapper has begun by rewriting a source. See include/contract/fortran_rewrites.h.
#pragma once

#include "compiler/flang/fir_builder.h"
#include "include/contract/fortran_rewrites.h"

#include <mlir/Dialect/Utils/StaticValueUtils.h>

namespace ferry::fortran {

/// Null unless the argument is an expression, for which flang has made a temporary.
inline Value find_expression(Value argument) {
  auto temporary = without_conversions(argument).getDefiningOp<hlfir::AssociateOp>();
  return temporary ? temporary.getSource() : Value();
}

template <class Result> Result read_constant(Value argument) {
  return static_cast<Result>(mlir::getConstantIntValue(find_expression(argument)).value());
}

/// These write the code for a marker's call.
void store_last_value(fir::CallOp marker);
void write_atomic_compare(fir::CallOp marker);
void add_declared_reduction(fir::CallOp marker);

/// Each note is its words after the first.
using Notes = llvm::SmallVector<llvm::SmallVector<llvm::StringRef>>;
void choose_variants(mlir::ModuleOp module, const Notes &notes);

} // namespace ferry::fortran
