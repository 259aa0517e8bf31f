// The reductions of a free loop. Each lane starts from the operator's identity, and the lanes' total then
// joins what the variable had before.
#pragma once

#include "compiler/flang/builder.h"
#include "include/contract/free_loops.h"

namespace ferry::fortran {

class LaneTotals {
public:
  /// Call this before the constructs' clauses are lowered. False if lanes cannot combine one of the
  /// variables.
  bool find(omp::LoopNestOp nest, llvm::ArrayRef<omp::LoopWrapperInterface> wrappers);
  /// Call this once they have been, whatever the result of `find`.
  void follow_clauses();

  /// These write what comes before the loop, after it, and after its last marker.
  void begin(Builder &builder);
  void combine(Builder &builder);
  void finish(Builder &builder);

private:
  struct Item {
    omp::DeclareReductionOp recipe;
    contract::LaneOperator operation;
    /// A user of the variable, whose operand the clauses' lowering replaces.
    mlir::Operation *follower;
    Value variable;
    Value before;
    Value total;
  };

  llvm::SmallVector<Item> items_;
};

} // namespace ferry::fortran
