// In a `do concurrent` that has jumps, flang's `local` copy of an assumed-shape array loses its lower bounds.
#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {
namespace {

void restore_lower_bounds(hlfir::DeclareOp copy) {
  auto memory = copy.getMemref().getDefiningOp<fir::AllocaOp>();
  auto shape = copy.getShape() ? copy.getShape().getDefiningOp<fir::ShapeOp>() : fir::ShapeOp();
  if (!memory || !memory.getPinned() || !shape || !llvm::isa<fir::BaseBoxType>(copy.getBase().getType()))
    return;
  for (hlfir::DeclareOp original :
       copy->getParentOfType<mlir::func::FuncOp>().getBody().getOps<hlfir::DeclareOp>()) {
    auto shift = original.getShape() ? original.getShape().getDefiningOp<fir::ShiftOp>() : fir::ShiftOp();
    if (!shift || original.getUniqName() != copy.getUniqName() || copy->getParentOfType<omp::TargetOp>())
      continue;
    FirBuilder builder(copy);
    copy.getShapeMutable().assign(
        builder.genShape(builder.place, Values(shift.getOrigins()), Values(shape.getExtents())));
  }
}

} // namespace

void restore_bounds_of_locals(mlir::ModuleOp module) { module.walk(restore_lower_bounds); }

} // namespace ferry::fortran
