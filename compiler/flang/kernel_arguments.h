// Adds maps to a target construct, one for each value that its region asks for.
#pragma once

#include "compiler/flang/storage.h"

namespace ferry::fortran {

omp::MapInfoOp make_map(FirBuilder &builder, Value address, mlir::Type type, omp::ClauseMapFlags flags,
                        omp::VariableCaptureKind kind, mlir::ValueRange bounds, llvm::StringRef name);
/// The bounds for a map whose type is a byte.
Value bound_bytes(FirBuilder &builder, Value offset, Value size);
/// Returns the region's argument for it.
Value append_map(omp::TargetOp target, omp::MapInfoOp map);

class KernelArguments {
public:
  explicit KernelArguments(omp::TargetOp target) : target_(target) {}

  /// The host's number, for use at `inside`. Null stays null.
  Value pass(FirBuilder &inside, Value number);
  /// Maps the variable's data, and returns its address on the device.
  Value map(const Storage &storage, mlir::Type variable, omp::ClauseMapFlags directions,
            llvm::StringRef name);
  /// Adds an empty item, by which the host runtime finds a descriptor of the variable.
  void show_descriptor(const Storage &storage, mlir::Type variable, omp::ClauseMapFlags flags,
                       llvm::StringRef name);
  /// The same storage at another address, with all its numbers passed.
  Storage pass(FirBuilder &inside, const Storage &storage, Value address);

private:
  void map_dynamic_components(const Storage &storage, mlir::Type variable, omp::ClauseMapFlags directions,
                              llvm::StringRef name);

  omp::TargetOp target_;
  /// The region's variable for each number so far.
  llvm::DenseMap<Value, Value> passed_;
};

} // namespace ferry::fortran
