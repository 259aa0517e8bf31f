// LLVM cannot translate `depend` on the constructs that only move data. Each becomes an empty, undeferred
// task with those dependences, and then the construct, which blocks: a deferred task may always run at once.
#include "compiler/flang/steps.h"

namespace ferry::fortran {
namespace {

template <class Construct> void wait_before(Construct construct) {
  if (construct.getDependVars().empty())
    return;
  Builder builder(construct);
  omp::TaskOperands clauses;
  clauses.dependVars = construct.getDependVars();
  clauses.dependKinds = llvm::to_vector(construct.getDependKindsAttr());
  clauses.ifExpr = builder.number(0, 1);
  builder.createBlock(&builder.make<omp::TaskOp>(clauses).getRegion());
  builder.make<omp::TerminatorOp>();
  construct.getDependVarsMutable().clear();
  construct.removeDependKindsAttr();
  construct.setNowait(false);
}

} // namespace

void order_data_constructs(mlir::ModuleOp module) {
  module.walk(wait_before<omp::TargetUpdateOp>);
  module.walk(wait_before<omp::TargetEnterDataOp>);
  module.walk(wait_before<omp::TargetExitDataOp>);
}

} // namespace ferry::fortran
