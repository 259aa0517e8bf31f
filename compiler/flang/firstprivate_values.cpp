// Flang maps the original of a target construct's firstprivate variable, and copies that in the region. So
// the region would get the device's value if the variable is mapped, and a later one if it is deferred. Here
// it gets a snapshot that the host has taken, which nothing else maps.
#include "compiler/flang/storage.h"

namespace ferry::fortran {
namespace {

constexpr const char *snapshot_mark = "ferry.snapshot";

/// Returns what the region yields. Flang's recipes have no branches at this stage.
Values copy_here(FirBuilder &builder, mlir::Region &region, mlir::ValueRange arguments) {
  mlir::IRMapping copies;
  copies.map(region.getArguments(), arguments);
  for (mlir::Operation &operation : region.front().without_terminator())
    builder.clone(operation, copies);
  return llvm::map_to_vector(region.front().getTerminator()->getOperands(),
                             [&copies](Value result) { return copies.lookup(result); });
}

Value take_snapshot(omp::TargetOp target, omp::PrivateClauseOp recipe, Value original) {
  FirBuilder builder(target);
  Value own = builder.variable(recipe.getType());
  own.getDefiningOp()->setDiscardableAttr(snapshot_mark, builder.getUnitAttr());
  // A string of run-time length is a value, which the recipe replaces.
  if (own.getType() != original.getType())
    own = original;
  if (!recipe.getInitRegion().empty())
    own = copy_here(builder, recipe.getInitRegion(), {original, own}).front();
  copy_here(builder, recipe.getCopyRegion(), {original, own});
  builder.setInsertionPointAfter(target);
  if (!recipe.getDeallocRegion().empty())
    copy_here(builder, recipe.getDeallocRegion(), own);
  return own;
}

} // namespace

void take_firstprivate_snapshots(mlir::ModuleOp module) {
  const mlir::SymbolTable symbols(module);
  module.walk([&](omp::TargetOp target) {
    for (const auto &[place, variable] : llvm::enumerate(target.getPrivateVarsMutable())) {
      auto recipe = symbols.lookup<omp::PrivateClauseOp>(
          llvm::cast<mlir::SymbolRefAttr>(target.getPrivateSymsAttr()[place]).getRootReference());
      // A number that fits a kernel's parameter goes by value.
      if (fir::isa_trivial(recipe.getType()) &&
          find_fixed_size(module, recipe.getType()) <= sizeof(std::uint64_t))
        continue;
      // The snapshot ends with the construct. And flang breaks the descriptors that it copies for a task.
      target.setNowait(false);
      if (!recipe.getCopyRegion().empty() && !fir::isPointerType(recipe.getType()))
        variable.set(take_snapshot(target, recipe, variable.get()));
    }
  });
}

void take_optional_snapshot(omp::MapInfoOp map) {
  FirBuilder builder(map);
  const Value original = map.getVarPtr();
  const Value is_present = builder.make<fir::IsPresentOp>(builder.getI1Type(), original);
  const Value own = builder.variable(fir::unwrapRefType(original.getType()));
  map.getVarPtrMutable().assign(builder.absent_unless(is_present, original.getType(), [&] {
    builder.store(builder.load(original), own);
    return builder.createConvertWithVolatileCast(builder.place, original.getType(), own);
  }));
}

void spare_snapshot(omp::MapInfoOp map) {
  if (mlir::Operation *source = without_conversions(map.getVarPtr()).getDefiningOp();
      source != nullptr && source->hasAttr(snapshot_mark))
    map.setMapType(omp::bitEnumClear(map.getMapType(), omp::ClauseMapFlags::from));
}

} // namespace ferry::fortran
