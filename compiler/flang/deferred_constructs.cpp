// Constructs that flang or LLVM would defer wrongly block instead, as a deferred task may always run at once.
#include "compiler/flang/fir_builder.h"
#include "include/contract/fortran_host.h"

namespace ferry::fortran {
namespace {

/// LLVM cannot translate `depend` on the constructs that only move data. An empty, undeferred task gets it.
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

/// A task would read a temporary, such as an argument's descriptor, or a firstprivate value too late. And its
/// body would get the list of mappers in place of the sizes.
bool cannot_wait(Value item) {
  auto map = item.getDefiningOp<omp::MapInfoOp>();
  auto variable = without_conversions(map.getVarPtr()).getDefiningOp<fir::AllocaOp>();
  const bool is_temporary = variable && !variable.getUniqName();
  return map.getMapperId() || omp::bitEnumContainsAny(map.getMapType(), omp::ClauseMapFlags::priv) ||
         (is_temporary && map.getMapCaptureType() == omp::VariableCaptureKind::ByRef);
}

template <class Construct> void block_if_unsafe(Construct construct) {
  if (llvm::any_of(construct.getMapVars(), cannot_wait))
    construct.setNowait(false);
}

} // namespace

void block_unsafe_constructs(mlir::ModuleOp module) {
  module.walk(block_if_unsafe<omp::TargetOp>);
  module.walk(block_if_unsafe<omp::TargetUpdateOp>);
  module.walk(block_if_unsafe<omp::TargetEnterDataOp>);
  module.walk(block_if_unsafe<omp::TargetExitDataOp>);
}

// The pass `copy_task_values` gives the task copies of those.
void mark_task_values(mlir::ModuleOp module) {
  module.walk([](omp::TargetOp target) {
    for (const Value item : target.getMapVars()) {
      auto map = item.getDefiningOp<omp::MapInfoOp>();
      if (!target.getNowait() || map.getMapCaptureType() != omp::VariableCaptureKind::ByCopy)
        continue;
      Builder builder(map);
      const Value size = builder.number(static_cast<std::int64_t>(builder.size_of(map.getVarType())));
      map.getVarPtrMutable().assign(
          builder.call(contract::task_value_marker, builder.pointer_type(), {map.getVarPtr(), size}));
    }
  });
}

void order_data_constructs(mlir::ModuleOp module) {
  module.walk(wait_before<omp::TargetUpdateOp>);
  module.walk(wait_before<omp::TargetEnterDataOp>);
  module.walk(wait_before<omp::TargetExitDataOp>);
}

} // namespace ferry::fortran
