// When a map names components of a polymorphic dummy argument, flang maps its descriptor with all the object
// and the components as members of that. Here it is mapped like an object of its declared type.
#include "compiler/flang/kernel_arguments.h"

namespace ferry::fortran {
namespace {

/// The region gets the object's address and its dynamic type, and makes the descriptor itself.
void describe_in_region(omp::TargetOp target, omp::MapInfoOp map, Value object) {
  const auto place = llvm::find(target.getMapVars(), map.getResult()) - target.getMapVars().begin();
  mlir::BlockArgument address = llvm::cast<omp::BlockArgOpenMPOpInterface>(*target).getMapBlockArgs()[place];
  const auto uses = list_uses_in(address, target);
  address.setType(map.getVarPtr().getType());
  FirBuilder outside(target);
  const Storage storage = take_apart(outside, object, /*may_be_absent=*/false);
  FirBuilder inside(target);
  inside.setInsertionPointToStart(&target.getRegion().front());
  const Value own =
      put_together(inside, object.getType(), KernelArguments(target).pass(inside, storage, address));
  for (mlir::OpOperand *use : uses)
    use->set(own);
}

} // namespace

Value find_class_object(omp::MapInfoOp map) {
  auto address = map.getVarPtr().getDefiningOp<fir::BoxAddrOp>();
  const Value object = address ? address.getVal() : Value();
  const bool is_object = object && fir::isa_derived(fir::unwrapRefType(address.getType()));
  return is_object ? object : Value();
}

void map_class_objects_by_address(mlir::ModuleOp module) {
  llvm::SmallVector<omp::MapInfoOp> maps;
  module.walk([&maps](omp::MapInfoOp map) { maps.push_back(map); });
  for (omp::MapInfoOp map : maps) {
    const Value object = find_class_object(map);
    if (!object || map.getMembers().empty())
      continue;
    const Value address = map.getVarPtr();
    map.getVarPtrMutable().assign(FirBuilder(map).hide_origin(address.getType(), address));
    for (mlir::Operation *user : llvm::to_vector(map->getUsers()))
      if (auto target = llvm::dyn_cast<omp::TargetOp>(user))
        describe_in_region(target, map, object);
  }
}

} // namespace ferry::fortran
