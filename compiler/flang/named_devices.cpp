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

} // namespace

void mark_named_devices(mlir::ModuleOp module) {
  module.walk(mark_named_device<omp::TargetOp>);
  module.walk(mark_named_device<omp::TargetDataOp>);
  module.walk(mark_named_device<omp::TargetUpdateOp>);
  module.walk(mark_named_device<omp::TargetEnterDataOp>);
  module.walk(mark_named_device<omp::TargetExitDataOp>);
}

} // namespace ferry::fortran
