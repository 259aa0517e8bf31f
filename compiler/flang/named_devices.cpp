// Flang passes -1 both for `device(omp_initial_device)` and for no clause at all.
#include "compiler/flang/steps.h"
#include "include/contract/construct_arguments.h"

namespace ferry::fortran {
namespace {

template <class Construct> void mark_named_device(Construct construct) {
  if (!construct.getDevice())
    return;
  Builder builder(construct);
  // A target construct's own location lies in its kernel.
  builder.setLoc(construct.getDevice().getLoc());
  construct.getDeviceMutable().assign(
      builder.add(builder.resize(construct.getDevice(), 64), builder.number(abi::named_device_offset)));
}

/// Under a false condition, LLVM gives the region no addresses at all. So the condition chooses between the
/// device and the host, for which the runtime leaves them as they are.
void choose_device_by_condition(omp::TargetDataOp construct) {
  if (!construct.getIfExpr() || construct.getRegion().getNumArguments() == 0)
    return;
  Builder builder(construct);
  const Value named = construct.getDevice() ? construct.getDevice() : builder.number(abi::no_device_clause);
  construct.getDeviceMutable().assign(
      builder.select(construct.getIfExpr(), named, builder.number(abi::named_host)));
  construct.getIfExprMutable().clear();
}

} // namespace

void mark_named_devices(mlir::ModuleOp module) {
  module.walk(mark_named_device<omp::TargetOp>);
  module.walk(mark_named_device<omp::TargetDataOp>);
  module.walk(mark_named_device<omp::TargetUpdateOp>);
  module.walk(mark_named_device<omp::TargetEnterDataOp>);
  module.walk(mark_named_device<omp::TargetExitDataOp>);
  module.walk(choose_device_by_condition);
}

} // namespace ferry::fortran
