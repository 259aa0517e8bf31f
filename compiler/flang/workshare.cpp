// Flang's `workshare` shows one thread's temporary arrays to the others, which on a GPU cannot read its
// stack. OpenMP lets one thread do all of such a construct's work.
#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

void serialize_workshare(mlir::ModuleOp module) {
  llvm::SmallVector<omp::WorkshareOp> constructs;
  module.walk([&constructs](omp::WorkshareOp construct) { constructs.push_back(construct); });
  for (omp::WorkshareOp construct : constructs) {
    omp::SingleOperands clauses;
    clauses.nowait = construct.getNowaitAttr();
    FirBuilder(construct).make<omp::SingleOp>(clauses).getRegion().takeBody(construct.getRegion());
    construct.erase();
  }
}

} // namespace ferry::fortran
