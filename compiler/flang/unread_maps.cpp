// Flang maps a variable both ways even if its only use in a target region is in an inner `private` clause,
// which reads no more than its shape and those of its components. Scratch arrays would then cross the bus
// twice at each launch.
#include "compiler/flang/fir.h"
#include "compiler/flang/storage.h"

namespace ferry::fortran {
namespace {

/// Follows an address into its descriptor, and the descriptor into the variable that holds it.
bool is_only_privatized(Value address) {
  return llvm::all_of(address.getUses(), [](mlir::OpOperand &use) {
    mlir::Operation *user = use.getOwner();
    if (is_named(user, "hlfir.declare") || is_named(user, "fir.embox"))
      return llvm::all_of(user->getResults(), is_only_privatized);
    if (!is_named(user, "fir.store"))
      return is_private_clause(use);
    mlir::Operation *holder = user->getOperand(1).getDefiningOp();
    if (!is_named(holder, "fir.alloca"))
      return false;
    return use.getOperandNumber() == 1 || is_only_privatized(holder->getResult(0));
  });
}

bool has_private_clause(Value address) {
  return llvm::any_of(address.getUses(), [](mlir::OpOperand &use) {
    mlir::Operation *user = use.getOwner();
    if (is_named(user, "fir.store"))
      return use.getOperandNumber() == 0 && has_private_clause(user->getOperand(1));
    return is_private_clause(use) || llvm::any_of(user->getResults(), has_private_clause);
  });
}

void stop_copies(omp::MapInfoOp map) {
  map.setMapType(omp::bitEnumClear(map.getMapType(), omp::ClauseMapFlags::to | omp::ClauseMapFlags::from));
}

} // namespace

llvm::DenseSet<mlir::Operation *> list_sources_of_bounds(omp::TargetOp target) {
  llvm::DenseSet<mlir::Operation *> sources;
  for (Values pending(target.getHostEvalVars()); !pending.empty();)
    if (mlir::Operation *source = pending.pop_back_val().getDefiningOp();
        source != nullptr && sources.insert(source).second)
      source->walk([&pending](mlir::Operation *part) { llvm::append_range(pending, part->getOperands()); });
  return sources;
}

bool is_private_clause(mlir::OpOperand &use) {
  auto construct = llvm::dyn_cast<omp::BlockArgOpenMPOpInterface>(use.getOwner());
  if (!construct || llvm::is_contained(construct.getReductionVars(), use.get()))
    return false;
  for (const auto &[index, variable] : llvm::enumerate(construct.getPrivateVars()))
    if (variable == use.get())
      return mlir::SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
                 construct, llvm::cast<mlir::SymbolRefAttr>(
                                construct->getAttrOfType<mlir::ArrayAttr>("private_syms")[index]))
          .getCopyRegion()
          .empty();
  return false;
}

void drop_copies_of_private_arrays(mlir::ModuleOp module) {
  module.walk([](omp::TargetOp target) {
    const llvm::DenseSet<mlir::Operation *> sources = list_sources_of_bounds(target);
    for (const auto &[value, variable] : llvm::zip(
             target.getMapVars(), llvm::cast<omp::BlockArgOpenMPOpInterface>(*target).getMapBlockArgs())) {
      auto map = value.getDefiningOp<omp::MapInfoOp>();
      if (!omp::bitEnumContainsAll(map.getMapType(), omp::ClauseMapFlags::implicit) ||
          map.getMapCaptureType() != omp::VariableCaptureKind::ByRef || !is_only_privatized(variable) ||
          !has_private_clause(variable) || has_allocatables(element_of(variable.getType())) ||
          sources.contains(map.getVarPtr().getDefiningOp()))
        continue;
      // A descriptor's map has the data as its one member. The descriptor is still copied, for the shape.
      if (map.getMembers().empty())
        stop_copies(map);
      if (map.getMembers().size() == 1)
        if (auto data = map.getMembers()[0].getDefiningOp<omp::MapInfoOp>();
            data.getVarPtr() == map.getVarPtr())
          stop_copies(data);
    }
  });
}

} // namespace ferry::fortran
