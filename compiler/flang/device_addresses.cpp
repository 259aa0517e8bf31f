// Repairs `use_device_addr` and `use_device_ptr`.
#include "compiler/flang/kernel_arguments.h"

namespace ferry::fortran {
namespace {

/// LLVM merges the two items of a global that a construct both maps and asks the address of, and then gives
/// the host's address. So the maps get a construct of their own, around the other.
void separate_maps(omp::TargetDataOp inner) {
  if (inner.getMapVars().empty() || inner.getRegion().getNumArguments() == 0)
    return;
  Builder builder(inner);
  omp::TargetDataOperands clauses;
  clauses.device = inner.getDevice();
  clauses.ifExpr = inner.getIfExpr();
  clauses.mapVars = inner.getMapVars();
  builder.createBlock(&builder.make<omp::TargetDataOp>(clauses).getRegion());
  inner->moveBefore(builder.make<omp::TerminatorOp>());
  inner.getMapVarsMutable().clear();
}

/// In the region, flang declares a stand-in for each such variable, which would make an absent one seem
/// present.
void keep_absence(omp::TargetDataOp construct) {
  auto arguments = llvm::cast<omp::BlockArgOpenMPOpInterface>(*construct);
  llvm::SmallVector<std::pair<Value, mlir::BlockArgument>> items;
  arguments.getBlockArgsPairs(items);
  for (const auto &[item, stand_in] : items) {
    const Value variable = item.getDefiningOp<omp::MapInfoOp>().getVarPtr();
    auto original = variable.getDefiningOp<hlfir::DeclareOp>();
    if (!original || !as_variable(original).isOptional())
      continue;
    for (mlir::Operation *user : llvm::to_vector(stand_in.getUsers())) {
      auto own = llvm::dyn_cast<hlfir::DeclareOp>(user);
      if (!own)
        continue;
      FirBuilder builder(own);
      const Value is_present =
          builder.make<fir::IsPresentOp>(builder.getI1Type(), original.getOriginalBase());
      own.getMemrefMutable().assign(builder.make<arith::SelectOp>(
          is_present, own.getMemref(), builder.make<fir::AbsentOp>(own.getMemref().getType())));
    }
  }
}

} // namespace

void repair_device_addresses(mlir::ModuleOp module) {
  module.walk(keep_absence);
  module.walk(separate_maps);
}

} // namespace ferry::fortran
