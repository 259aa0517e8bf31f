// LLVM outlines a region by replacing each mapped address with an argument. The address of a common block's
// member, or of a global's component, is a constant, which LLVM folds with constant offsets in the region.
// Those accesses would go to the device's own copy of the global. A frozen address is no constant.
#include "compiler/flang/steps.h"

namespace ferry::fortran {
namespace {

bool may_be_in_global(Value address) {
  // For the GPU, a result of `use_device_addr` stands for the variable's own address.
  if (const auto result = llvm::dyn_cast<mlir::BlockArgument>(address))
    return llvm::isa<omp::TargetDataOp>(result.getOwner()->getParentOp());
  auto step = address.getDefiningOp<LLVM::GEPOp>();
  return step && (step.getBase().getDefiningOp<LLVM::AddressOfOp>() || may_be_in_global(step.getBase()));
}

} // namespace

void freeze_constant_addresses(mlir::ModuleOp module) {
  module.walk([](omp::MapInfoOp map) {
    if (may_be_in_global(map.getVarPtr()) && llvm::any_of(map->getUsers(), llvm::IsaPred<omp::TargetOp>))
      map.getVarPtrMutable().assign(Builder(map).make<LLVM::FreezeOp>(map.getVarPtr()));
  });
}

} // namespace ferry::fortran
