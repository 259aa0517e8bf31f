// Gives a construct its private variables, and at its end combines those of its reductions.
#pragma once

#include "compiler/flang/reductions.h"

namespace ferry::fortran {

class DataClauses {
public:
  /// Writes the code that makes the variables, and has the construct's body use them.
  DataClauses(Builder &builder, mlir::Operation *construct);
  void finish();

private:
  void privatize(omp::PrivateClauseOp recipe, Value original, mlir::BlockArgument in_body);

  Builder &builder_;
  llvm::SmallVector<std::pair<omp::PrivateClauseOp, Value>> privates_;
  Reductions reductions_;
};

} // namespace ferry::fortran
