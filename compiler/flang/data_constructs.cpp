// Repairs the constructs that only move data, or ask for its device address.
#include "compiler/flang/kernel_arguments.h"

#include <flang/Optimizer/Builder/MutableBox.h>

namespace ferry::fortran {
namespace {

/// The optional argument that the item is, or null.
hlfir::DeclareOp find_optional(omp::MapInfoOp map) {
  const hlfir::DeclareOp declaration = find_mapped_variable(map);
  return declaration && as_variable(declaration).isOptional() ? declaration : nullptr;
}

/// Flang would read the descriptor of an absent array. It gets that of an empty one.
void replace_absent_array(omp::MapInfoOp map) {
  auto address = map.getVarPtr().getDefiningOp<fir::BoxAddrOp>();
  hlfir::DeclareOp declaration = find_optional(map);
  if (!declaration || llvm::any_of(map->getUsers(), llvm::IsaPred<omp::TargetOp>))
    return;
  FirBuilder builder(declaration->getNextNode());
  for (Value array : declaration->getResults()) {
    if (!llvm::isa<fir::BaseBoxType>(array.getType()))
      continue;
    const Value empty = fir::factory::createUnallocatedBox(builder, builder.place, array.getType(), {});
    const Value readable = builder.make<arith::SelectOp>(
        builder.make<fir::IsPresentOp>(builder.getI1Type(), array), array, empty);
    // This also covers the bounds that the program asks for, which it may do only if the array is present.
    array.replaceUsesWithIf(readable, [address](mlir::OpOperand &use) {
      return use.getOwner() == address || llvm::isa<fir::BoxDimsOp>(use.getOwner());
    });
  }
}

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
    hlfir::DeclareOp original = find_optional(item.getDefiningOp<omp::MapInfoOp>());
    if (!original)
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

/// Flang looks up the address of a `c_ptr` variable, and not the address that it holds.
void translate_c_pointers(omp::TargetDataOp construct) {
  auto arguments = llvm::cast<omp::BlockArgOpenMPOpInterface>(*construct);
  while (!construct.getUseDevicePtrVars().empty()) {
    auto map = construct.getUseDevicePtrVars().front().getDefiningOp<omp::MapInfoOp>();
    const Value pointer = map.getVarPtr();
    FirBuilder outside(construct);
    const mlir::Type bytes = outside.getRefType(outside.getI8Type());
    const Value is_present =
        find_optional(map) ? outside.make<fir::IsPresentOp>(outside.getI1Type(), pointer) : Value();
    const Value address = outside.absent_unless(is_present, bytes, [&] {
      return outside.cast(bytes, fir::factory::genCPtrOrCFunptrValue(outside, outside.place, pointer));
    });
    const omp::MapInfoOp lookup = make_map(outside, address, outside.getI8Type(), map.getMapType(),
                                           omp::VariableCaptureKind::ByRef, {}, map.getName().value_or(""));
    // The first argument for `use_device_ptr` comes just after the last for `use_device_addr`.
    mlir::BlockArgument result = arguments.getUseDevicePtrBlockArgs().front();
    FirBuilder inside(construct);
    inside.setInsertionPointToStart(result.getOwner());
    const Value own = inside.variable(map.getVarType());
    result.replaceAllUsesWith(own);
    result.setType(bytes);
    inside.store(inside.cast(inside.getI64Type(), result),
                 fir::factory::genCPtrOrCFunptrAddr(inside, inside.place, own, map.getVarType()));
    construct.getUseDevicePtrVarsMutable().erase(0);
    construct.getUseDeviceAddrVarsMutable().append(omp::MapInfoOp(lookup).getResult());
    map.erase();
  }
}

/// Flang leaves a type's default mapper out in an update, and for a component that a clause names.
void use_default_mapper(omp::MapInfoOp map) {
  const auto lacks_mapper = llvm::IsaPred<omp::TargetUpdateOp, omp::MapInfoOp>;
  if (map.getMapperId() || map.getPartialMap() || llvm::none_of(map->getUsers(), lacks_mapper))
    return;
  const mlir::Type element = element_of(map.getVarPtr().getType());
  for (omp::DeclareMapperOp mapper : map->getParentOfType<mlir::ModuleOp>().getOps<omp::DeclareMapperOp>())
    if (mapper.getType() == element && mapper.getSymName().ends_with("_omp_default_mapper") &&
        !mapper->isAncestor(map))
      map.setMapperId(mapper.getSymName());
}

} // namespace

void repair_data_constructs(mlir::ModuleOp module) {
  module.walk(use_default_mapper);
  module.walk(keep_absence);
  module.walk(translate_c_pointers);
  module.walk(replace_absent_array);
  module.walk(separate_maps);
}

} // namespace ferry::fortran
