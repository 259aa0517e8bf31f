// Flang has the host compute a loop's bounds only if the region has no other statement. LLVM overlooks an
// assignment, looks for those bounds all the same, and crashes.
#include "compiler/flang/steps.h"

namespace ferry::fortran {

void give_up_unknown_trip_counts(mlir::ModuleOp module) {
  module.walk([](omp::TargetOp target) {
    auto nest = llvm::dyn_cast_if_present<omp::LoopNestOp>(target.getInnermostCapturedOmpOp());
    if (!nest ||
        !omp::bitEnumContainsAny(omp::TargetOp::getKernelExecFlags(nest), omp::TargetRegionFlags::trip_count))
      return;
    const auto from_host = llvm::cast<omp::BlockArgOpenMPOpInterface>(*target).getHostEvalBlockArgs();
    if (llvm::is_contained(from_host, nest.getLoopLowerBounds().front()))
      return;
    // A further directive makes LLVM see that the region is more than its loop.
    auto teams = find_enclosing<omp::TeamsOp>(nest);
    mlir::Operation *outermost = teams ? teams : target.getOperation();
    Builder(outermost->getRegion(0).findAncestorOpInRegion(*nest)).make<omp::FlushOp>(mlir::ValueRange());
  });
}

} // namespace ferry::fortran
