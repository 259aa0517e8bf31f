// The runtime's messages take a variable's name from the location of its map. Flang puts one there only for
// the items of a clause, and then not for the array behind a descriptor.
#include "compiler/flang/steps.h"

namespace ferry::fortran {
namespace {

/// Flang calls a component that it maps by itself "s.a.implicit_map".
std::string source_name(omp::MapInfoOp map) {
  llvm::StringRef name = map.getName().value_or("");
  if (!name.consume_back(".implicit_map"))
    return name.str();
  std::string component = name.str();
  std::ranges::replace(component, '.', '%');
  return component;
}

void name_map(omp::MapInfoOp map, const std::string &parents_name) {
  std::string name = source_name(map);
  if (name.empty())
    name = parents_name;
  if (name.empty())
    return;
  mlir::Location place = map.getLoc();
  if (const auto named = llvm::dyn_cast<mlir::NameLoc>(place))
    place = named.getChildLoc();
  map->setLoc(mlir::NameLoc::get(mlir::StringAttr::get(map.getContext(), name), place));
  // A component's array follows its descriptor.
  std::string latest = name;
  for (const Value value : map.getMembers()) {
    auto member = value.getDefiningOp<omp::MapInfoOp>();
    if (!member)
      continue;
    name_map(member, latest);
    if (const std::string own = source_name(member); !own.empty())
      latest = own;
  }
}

} // namespace

void name_maps(mlir::ModuleOp module) {
  module.walk([](omp::MapInfoOp map) { name_map(map, ""); });
}

} // namespace ferry::fortran
