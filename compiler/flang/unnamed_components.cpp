// A target construct may name some components of a variable, and use others too. It then maps the variable as
// well, or the kernel would read what happens to lie beside the named ones.
#include "compiler/flang/accesses.h"
#include "compiler/flang/kernel_arguments.h"
#include "compiler/flang/members.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>

namespace ferry::fortran {
namespace {

using MapFlags = omp::ClauseMapFlags;

/// Finds what code does with the components that a map does not name.
class OtherUses {
public:
  OtherUses(llvm::ArrayRef<Path> named, llvm::function_ref<bool(mlir::Operation *)> counts)
      : named_(named), counts_(counts) {}

  /// A procedure that gets the variable is taken to keep to the named components.
  void follow(Value part, const Path &path) {
    for (mlir::Operation *user : llvm::make_filter_range(part.getUsers(), counts_)) {
      auto component = llvm::dyn_cast<hlfir::DesignateOp>(user);
      if (component && component.getComponent() && component.getMemref() == part)
        follow_component(component, path);
      else if (llvm::isa<fir::SelectTypeOp, fir::DispatchOp>(user))
        reads = true;
      else if (llvm::isa<hlfir::DeclareOp, hlfir::DesignateOp, fir::LoadOp, fir::BoxAddrOp, arith::SelectOp>(
                   user))
        for (const Value view : llvm::make_filter_range(user->getResults(), is_variable))
          follow(view, path);
    }
  }

  bool reads = false;
  bool writes = false;

private:
  void follow_component(hlfir::DesignateOp component, Path path) {
    auto record = llvm::cast<fir::RecordType>(element_of(component.getMemref().getType()));
    path.push_back(record.getFieldIndex(*component.getComponent()));
    if (llvm::is_contained(named_, path))
      return;
    if (llvm::any_of(named_, [&](const Path &named) { return leads_to(path, named); }))
      return follow(component, path);
    reads = true;
    writes |= llvm::any_of(list_accesses(component, component->getParentOfType<mlir::func::FuncOp>()),
                           [](const Access &access) { return access.kind != Access::read; });
  }

  llvm::ArrayRef<Path> named_;
  llvm::function_ref<bool(mlir::Operation *)> counts_;
};

MapFlags choose_directions(omp::TargetOp target, omp::MapInfoOp map, Value in_region,
                           hlfir::DeclareOp variable) {
  if (!map.getPartialMap())
    return fir::isPolymorphicType(variable.getBase().getType())
               ? map.getMapType() & (MapFlags::to | MapFlags::from)
               : MapFlags::none;
  const llvm::DenseSet<mlir::Operation *> bounds = list_sources_of_bounds(target);
  const auto counts = [&](mlir::Operation *user) {
    return target->isAncestor(user) || bounds.contains(user);
  };
  const Members members(map);
  OtherUses uses(members.paths, counts);
  uses.follow(in_region, {});
  uses.follow(variable.getBase(), {});
  return uses.writes ? MapFlags::to | MapFlags::from : uses.reads ? MapFlags::to : MapFlags::none;
}

/// The host and the GPU may see different uses but must pass the same arguments, so a map that is not needed
/// is there too, of nothing.
void map_rest_of_variables(omp::TargetOp target) {
  const Values items(target.getMapVars());
  const Values in_region(llvm::cast<omp::BlockArgOpenMPOpInterface>(*target).getMapBlockArgs());
  for (const auto &[item, argument] : llvm::zip(items, in_region)) {
    auto map = item.getDefiningOp<omp::MapInfoOp>();
    hlfir::DeclareOp variable = map.getMembers().empty() ? nullptr : find_mapped_variable(map);
    if (!variable)
      continue;
    const MapFlags directions = choose_directions(target, map, argument, variable);
    FirBuilder builder(target);
    Storage storage = take_apart(builder, variable.getBase(), as_variable(variable).isOptional());
    if (directions == MapFlags::none) {
      storage.address = builder.make<fir::ZeroOp>(storage.address.getType());
      storage.size = builder.index(0);
    }
    KernelArguments(target).map(storage, variable.getBase().getType(), directions,
                                name_of(variable.getBase()));
  }
}

} // namespace

void map_unnamed_components(mlir::ModuleOp module) {
  llvm::SmallVector<omp::TargetOp> targets;
  module.walk([&targets](omp::TargetOp target) { targets.push_back(target); });
  llvm::for_each(targets, map_rest_of_variables);
}

} // namespace ferry::fortran
