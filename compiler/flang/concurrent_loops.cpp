// Flang passes the scalars of an offloaded `do concurrent` by value, and its threads share those copies. So
// reductions and values that one iteration sets are lost, and iterations overwrite each other's temporaries.
#include "compiler/flang/steps.h"

#include <mlir/Transforms/RegionUtils.h>

namespace ferry::fortran {
namespace {

void map_both_ways(omp::MapInfoOp map) {
  map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
  map.setMapType(map.getMapType() | omp::ClauseMapFlags::to | omp::ClauseMapFlags::from);
}

/// Each iteration gets a copy of the variable and, with `stores_back`, writes a changed copy to the original.
/// The variable is defined after the loop only if at most one iteration changes it.
void give_iterations_copies(omp::LoopNestOp nest, Value variable, mlir::Type type, bool stores_back) {
  Builder builder(&nest.getRegion().front().front());
  const mlir::Type bits = builder.getIntegerType(8 * builder.size_of(type));
  const Value own = builder.variable(type);
  mlir::replaceAllUsesInRegionWith(variable, own, nest.getRegion());
  if (!stores_back)
    return;
  const unsigned alignment = mlir::DataLayout::closest(nest).getTypeABIAlignment(type);
  const Value before = builder.make<LLVM::FreezeOp>(builder.make<LLVM::LoadOp>(bits, variable, alignment));
  const auto store = [&](Value value, Value address) {
    builder.make<LLVM::StoreOp>(value, address, alignment);
  };
  store(before, own);
  for (const omp::YieldOp end : llvm::to_vector(nest.getRegion().getOps<omp::YieldOp>())) {
    builder.setInsertionPoint(end);
    const Value after = builder.make<LLVM::LoadOp>(bits, own, alignment);
    builder.when(builder.compare(LLVM::ICmpPredicate::ne, before, after), [&] { store(after, variable); });
  }
}

void repair_scalars(omp::TargetOp target) {
  auto nest = llvm::dyn_cast_if_present<omp::LoopNestOp>(target.getInnermostCapturedOmpOp());
  if (!nest)
    return;
  for (const auto &[value, variable] : llvm::zip(
           target.getMapVars(), llvm::cast<omp::BlockArgOpenMPOpInterface>(*target).getMapBlockArgs())) {
    auto map = value.getDefiningOp<omp::MapInfoOp>();
    if (!is_for_concurrent_loop(map) || map.getMapCaptureType() != omp::VariableCaptureKind::ByCopy)
      continue;
    const auto users = llvm::to_vector(variable.getUsers());
    if (llvm::any_of(users, llvm::IsaPred<omp::TeamsOp>)) {
      map_both_ways(map);
    } else if (llvm::any_of(users, [&nest](mlir::Operation *user) {
                 return nest->isProperAncestor(user) && !llvm::isa<LLVM::LoadOp>(user);
               })) {
      const bool is_counter = llvm::any_of(
          users, [&nest](mlir::Operation *user) { return find_stored_counter(user, nest).has_value(); });
      give_iterations_copies(nest, variable, map.getVarType(), !is_counter);
      if (!is_counter)
        map_both_ways(map);
    } else if (Builder(target).size_of(map.getVarType()) > sizeof(std::uint64_t)) {
      // A kernel's parameter has eight bytes.
      pass_copy_by_address(map);
    }
  }
}

} // namespace

// Such maps carry flang's mangled names, whose prefix no Fortran name can have.
bool is_for_concurrent_loop(omp::MapInfoOp map) { return map.getName().value_or("").starts_with("_Q"); }

void repair_concurrent_loops(mlir::ModuleOp module) { module.walk(repair_scalars); }

} // namespace ferry::fortran
