// For `defaultmap`, flang takes an assumed-shape array or a polymorphic argument to be of no category, and a
// string to be a scalar. To OpenMP they are aggregates. And where a directive has several such clauses, the
// wrapper has taken them away.
#include "compiler/flang/directive_texts.h"
#include "compiler/flang/storage.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

namespace ferry::fortran {
namespace {

using MapFlags = omp::ClauseMapFlags;

/// Empty if the directive leaves that category to the default rules.
std::optional<MapFlags> read_behavior(llvm::StringRef directive, const std::string &category) {
  llvm::SmallVector<llvm::StringRef> parts;
  if (!llvm::Regex(R"(defaultmap\(([a-z]+)(:)" + category + R"(|:all)?\))").match(directive, &parts))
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

/// OpenMP's categories of variables, other than scalars.
struct Behaviors {
  explicit Behaviors(llvm::StringRef directive)
      : aggregate(read_behavior(directive, "aggregate")),
        allocatable(read_behavior(directive, "allocatable")), pointer(read_behavior(directive, "pointer")) {}

  std::optional<MapFlags> of(mlir::Type type) const {
    if (has_mutable_descriptor(type))
      return fir::isPointerType(type) ? pointer : allocatable;
    return fir::isa_trivial(fir::unwrapRefType(type)) ? std::nullopt : aggregate;
  }

  std::optional<MapFlags> aggregate;
  std::optional<MapFlags> allocatable;
  std::optional<MapFlags> pointer;
};

void apply_behavior(omp::MapInfoOp map, const Behaviors &behaviors) {
  hlfir::DeclareOp declaration = find_mapped_variable(map);
  if (!declaration || !omp::bitEnumContainsAll(map.getMapType(), MapFlags::implicit) ||
      is_declared_for_device(declaration.getBase()))
    return;
  const mlir::Type type = declaration.getBase().getType();
  const std::optional<MapFlags> behavior = behaviors.of(type);
  if (!llvm::isa<fir::BaseBoxType>(fir::unwrapRefType(type)) && fir::isa_char(element_of(type)) &&
      !as_variable(declaration).isArray()) {
    // `repair_implicit_maps` chooses the directions of a string that has the flags of flang's default.
    map.setMapType(behavior.value_or(MapFlags::implicit | MapFlags::to));
    map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
  } else if (behavior) {
    map.setMapType(MapFlags::implicit | *behavior);
  }
}

} // namespace

void repair_default_maps(mlir::ModuleOp module, const DirectiveTexts &directives) {
  module.walk([&directives](omp::TargetOp target) {
    const llvm::StringRef directive = directives.of(target);
    if (!directive.contains("defaultmap("))
      return;
    const Behaviors behaviors(directive);
    for (const Value item : target.getMapVars()) {
      const auto map = item.getDefiningOp<omp::MapInfoOp>();
      mark_if_implicit(map, directive);
      apply_behavior(map, behaviors);
    }
  });
}

} // namespace ferry::fortran
