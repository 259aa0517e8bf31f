// Maps that name components of a variable, but not the variable. Flang maps the part of it that holds them,
// and a kernel that uses any other component then reads what happens to lie beside that part.
#include "compiler/flang/accesses.h"
#include "compiler/flang/kernel_arguments.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>

namespace ferry::fortran {
namespace {

using MapFlags = omp::ClauseMapFlags;
/// From a variable to one of its components, by their places in the types.
using Path = llvm::SmallVector<std::int64_t>;

bool leads_to(const Path &start, const Path &path) {
  return start.size() < path.size() &&
         std::ranges::equal(start, llvm::ArrayRef(path).take_front(start.size()));
}

struct Members {
  explicit Members(omp::MapInfoOp parent) {
    llvm::SmallVector<Path> all;
    for (const auto places : parent.getMembersIndexAttr().getAsRange<mlir::ArrayAttr>())
      all.push_back(llvm::map_to_vector(places.getAsRange<mlir::IntegerAttr>(),
                                        std::mem_fn(&mlir::IntegerAttr::getInt)));
    for (const auto &[member, path] : llvm::zip_equal(parent.getMembers(), all)) {
      const bool is_on_the_way = llvm::any_of(all, [&](const Path &other) { return leads_to(path, other); });
      (is_on_the_way ? intermediate : named).push_back(member.getDefiningOp<omp::MapInfoOp>());
      if (!is_on_the_way)
        paths.push_back(path);
    }
  }

  llvm::SmallVector<omp::MapInfoOp> named;
  llvm::SmallVector<Path> paths;
  /// The descriptors that lead to the named components.
  llvm::SmallVector<omp::MapInfoOp> intermediate;
};

bool is_of_pointer(omp::MapInfoOp map) { return fir::isPointerType(map.getVarPtr().getType()); }
bool is_of_descriptor(omp::MapInfoOp map) { return has_mutable_descriptor(map.getVarPtr().getType()); }

/// A procedure that allocates and maps its argument may have been given a component.
bool may_be_component(omp::MapInfoOp map) {
  auto variable = map.getVarPtr().getDefiningOp<hlfir::DeclareOp>();
  return variable && variable.getDummyScope() && is_of_descriptor(map) && map.getMembers().empty();
}

/// Allocatable and pointer components become items of their own. Being `implicit` has the runtime map only
/// their data, and attach it whenever the variable is mapped too. An update needs no more than the
/// components.
void separate_components(mlir::Operation *construct, mlir::MutableOperandRange operands) {
  const bool is_update = llvm::isa<omp::TargetUpdateOp>(construct);
  Values items;
  llvm::SmallVector<omp::MapInfoOp> needless;
  for (const Value item : mlir::OperandRange(operands)) {
    auto parent = item.getDefiningOp<omp::MapInfoOp>();
    items.push_back(item);
    if (!is_update && !llvm::isa<omp::TargetDataOp>(construct) && may_be_component(parent))
      parent.setMapType(parent.getMapType() | MapFlags::implicit);
    if (!parent.getPartialMap() || parent.getMembers().empty())
      continue;
    Members members(parent);
    // No map of the variable would bring what a pointer on the way points at.
    if (!is_update && (!llvm::all_of(members.named, is_of_descriptor) ||
                       llvm::any_of(members.intermediate, is_of_pointer))) {
      if (!llvm::isa<omp::TargetExitDataOp>(construct))
        for (omp::MapInfoOp pointer : llvm::make_filter_range(members.intermediate, is_of_pointer))
          pointer.setMapType(omp::bitEnumClear(pointer.getMapType(), MapFlags::storage) | MapFlags::to);
      continue;
    }
    items.pop_back();
    needless.push_back(parent);
    llvm::append_range(needless, members.intermediate);
    for (omp::MapInfoOp component : members.named) {
      if (!is_update)
        component.setMapType(component.getMapType() | MapFlags::implicit);
      items.push_back(component);
    }
  }
  operands.assign(items);
  for (omp::MapInfoOp map : needless)
    map.erase();
}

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

/// Null if the map is of no declared variable.
hlfir::DeclareOp find_mapped_variable(omp::MapInfoOp map) {
  const Value address = without_conversions(map.getVarPtr());
  auto data = address.getDefiningOp<fir::BoxAddrOp>();
  return (data ? data.getVal() : address).getDefiningOp<hlfir::DeclareOp>();
}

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

void repair_component_maps(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Operation *> constructs;
  module.walk([&constructs](omp::MapClauseOwningOpInterface construct) { constructs.push_back(construct); });
  for (mlir::Operation *construct : constructs)
    if (auto target = llvm::dyn_cast<omp::TargetOp>(construct))
      map_rest_of_variables(target);
    else if (!llvm::isa<omp::DeclareMapperInfoOp>(construct))
      separate_components(construct,
                          llvm::cast<omp::MapClauseOwningOpInterface>(construct).getMapVarsMutable());
}

} // namespace ferry::fortran
