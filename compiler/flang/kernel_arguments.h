// Adds maps to a target construct, one for each value that its region asks for.
#pragma once

#include "compiler/flang/storage.h"

namespace ferry::fortran {

class KernelArguments {
public:
  explicit KernelArguments(omp::TargetOp target) : target_(target) {}

  /// The host's number, for use at `inside`. Null stays null.
  Value pass(FirBuilder &inside, Value number);
  /// Maps the variable's data, and returns its address on the device.
  Value map(const Storage &storage, mlir::Type variable, omp::ClauseMapFlags directions,
            llvm::StringRef name);
  /// The same storage at another address, with all its numbers passed.
  Storage pass(FirBuilder &inside, const Storage &storage, Value address);

private:
  void map_dynamic_components(const Storage &storage, mlir::Type variable, omp::ClauseMapFlags directions,
                              llvm::StringRef name);
  Value add_map(FirBuilder &outside, Value address, mlir::Type type, omp::ClauseMapFlags flags,
                omp::VariableCaptureKind kind, mlir::ValueRange bounds, llvm::StringRef name);

  omp::TargetOp target_;
  /// The region's variable for each number so far.
  llvm::DenseMap<Value, Value> passed_;
};

} // namespace ferry::fortran
