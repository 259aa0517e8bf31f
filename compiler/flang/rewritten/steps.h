// Finishes what the wrapper has begun by rewriting a source. See include/contract/fortran_rewrites.h.
#pragma once

#include "compiler/flang/fir_builder.h"
#include "include/contract/fortran_rewrites.h"

namespace ferry::fortran {

/// These write the code for a marker's call.
void store_last_value(fir::CallOp marker);
void write_atomic_compare(fir::CallOp marker);

/// Each note is its words after the first.
using Notes = llvm::SmallVector<llvm::SmallVector<llvm::StringRef>>;
void choose_variants(mlir::ModuleOp module, const Notes &notes);

} // namespace ferry::fortran
