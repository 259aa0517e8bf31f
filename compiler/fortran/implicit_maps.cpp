// Repairs the maps that flang gives to variables which no clause names.
#include "compiler/fortran/steps.h"

#include <flang/Optimizer/Dialect/FIRAttr.h>
#include <flang/Optimizer/Dialect/FIRType.h>

namespace ferry::fortran {
namespace {

/// The caller may have passed a constant, which lies in memory that cannot be written.
bool is_read_only(Value variable) {
  using Flags = fir::FortranVariableFlagsEnum;
  mlir::Operation *declaration = variable.getDefiningOp();
  const auto flags = declaration != nullptr
                         ? declaration->getAttrOfType<fir::FortranVariableFlagsAttr>("fortran_attrs")
                         : nullptr;
  return flags && fir::bitEnumContainsAny(flags.getFlags(), Flags::intent_in | Flags::parameter) &&
         !fir::bitEnumContainsAny(flags.getFlags(), Flags::pointer | Flags::target);
}

void spare_read_only_variable(omp::MapInfoOp map) {
  using Flags = omp::ClauseMapFlags;
  if (omp::bitEnumContainsAll(map.getMapType(), Flags::implicit) && map.getMembers().empty() &&
      is_read_only(map.getVarPtr()))
    map.setMapType(omp::bitEnumClear(map.getMapType(), Flags::from));
}

bool is_named(mlir::Operation *operation, llvm::StringRef name) {
  return operation != nullptr && operation->getName().getStringRef() == name;
}

/// Null if nothing assigns to the variable or to a part of it.
mlir::Operation *find_assignment(Value variable) {
  for (mlir::OpOperand &use : variable.getUses()) {
    mlir::Operation *user = use.getOwner();
    if (is_named(user, "hlfir.assign") && use.getOperandNumber() == 1) return user;
    if (is_named(user, "hlfir.declare") || is_named(user, "hlfir.designate"))
      if (mlir::Operation *assignment = find_assignment(user->getResult(0))) return assignment;
  }
  return nullptr;
}

bool is_seen_by_host(Value variable) {
  mlir::Operation *declaration = variable.getDefiningOp();
  return !is_named(declaration, "hlfir.declare") ||
         !is_named(declaration->getOperand(0).getDefiningOp(), "fir.alloca") ||
         !llvm::all_of(declaration->getUsers(), llvm::IsaPred<omp::MapInfoOp, omp::TargetOp>);
}

/// Flang takes a string for a scalar and makes it firstprivate, just as if a clause had asked for that.
void refuse_changed_strings(omp::TargetOp target) {
  for (const auto &[original, own, recipe] : llvm::zip(
           target.getPrivateVars(), llvm::cast<omp::BlockArgOpenMPOpInterface>(*target).getPrivateBlockArgs(),
           target.getPrivateSyms().value_or(mlir::ArrayAttr::get(target.getContext(), {})))) {
    const mlir::Type type = fir::unwrapRefType(own.getType());
    if ((!fir::isa_char(type) && !llvm::isa<fir::BoxCharType>(type)) ||
        mlir::SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
            target, llvm::cast<mlir::SymbolRefAttr>(recipe))
            .getCopyRegion()
            .empty())
      continue;
    if (mlir::Operation *assignment = find_assignment(own);
        assignment != nullptr && is_seen_by_host(original)) {
      mlir::emitError(assignment->getLoc(),
                      "flang would lose this change of a string at the end of the target "
                      "region; name the string in 'map', or in 'private'");
      std::exit(1);
    }
  }
}

} // namespace

void repair_implicit_maps(mlir::ModuleOp module) {
  module.walk(spare_read_only_variable);
  module.walk(refuse_changed_strings);
}

} // namespace ferry::fortran
