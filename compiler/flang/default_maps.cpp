// For `defaultmap`, flang takes an assumed-shape array or a polymorphic argument to be of no category, and a
// string to be a scalar. To OpenMP they are aggregates.
#include "compiler/flang/directive_texts.h"
#include "compiler/flang/storage.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

namespace ferry::fortran {
namespace {

using MapFlags = omp::ClauseMapFlags;

/// Empty if the directive leaves aggregates to the default rules.
std::optional<MapFlags> read_aggregate_behavior(llvm::StringRef directive) {
  llvm::SmallVector<llvm::StringRef> parts;
  if (!llvm::Regex(R"(defaultmap\(([a-z]+)(:aggregate|:all)?\))").match(directive, &parts))
    return std::nullopt;
  return llvm::StringSwitch<std::optional<MapFlags>>(parts[1])
      .Case("to", MapFlags::to)
      .Case("from", MapFlags::from)
      .Case("tofrom", MapFlags::to | MapFlags::from)
      .Case("present", MapFlags::present)
      .Cases({"alloc", "storage"}, MapFlags::storage)
      .Default(std::nullopt);
}

/// Under `defaultmap(alloc)`, flang forgets to say so.
void mark_if_implicit(omp::MapInfoOp map, llvm::StringRef directive) {
  const std::string name = llvm::Regex::escape(map.getName().value_or(""));
  if (map.getMapType() == MapFlags::storage && !llvm::Regex("[(:,]" + name + "[),%]").match(directive))
    map.setMapType(MapFlags::implicit | MapFlags::storage);
}

void apply_behavior(omp::MapInfoOp map, std::optional<MapFlags> behavior) {
  hlfir::DeclareOp declaration = find_mapped_variable(map);
  if (!declaration || !omp::bitEnumContainsAll(map.getMapType(), MapFlags::implicit) ||
      is_declared_for_device(declaration.getBase()))
    return;
  const mlir::Type type = declaration.getBase().getType();
  if (has_mutable_descriptor(type))
    return;
  if (llvm::isa<fir::BaseBoxType>(type)) {
    if (behavior)
      map.setMapType(MapFlags::implicit | *behavior);
  } else if (fir::isa_char(element_of(type)) && !as_variable(declaration).isArray()) {
    // `repair_implicit_maps` chooses the directions of a string that has the flags of flang's default.
    map.setMapType(behavior.value_or(MapFlags::implicit | MapFlags::to));
    map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
  }
}

} // namespace

void repair_default_maps(mlir::ModuleOp module, const DirectiveTexts &directives) {
  module.walk([&directives](omp::TargetOp target) {
    const llvm::StringRef directive = directives.of(target);
    if (!directive.contains("defaultmap("))
      return;
    const std::optional<MapFlags> behavior = read_aggregate_behavior(directive);
    for (const Value item : target.getMapVars()) {
      const auto map = item.getDefiningOp<omp::MapInfoOp>();
      mark_if_implicit(map, directive);
      apply_behavior(map, behavior);
    }
  });
}

} // namespace ferry::fortran
