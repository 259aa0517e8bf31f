// Repairs what flang and LLVM do with `declare target` variables.
#include "compiler/flang/directive_texts.h"
#include "compiler/flang/storage.h"

#include <llvm/Support/Regex.h>

namespace ferry::fortran {
namespace {

template <class Construct> bool is_item_of(omp::MapInfoOp map) {
  return llvm::any_of(map->getUsers(), llvm::IsaPred<Construct>);
}

/// Null unless the address or the declaration is of a global, or of a part of a common block.
omp::DeclareTargetInterface find_global(Value variable) {
  if (auto declaration = variable.getDefiningOp<hlfir::DeclareOp>())
    variable = declaration.getMemref();
  fir::AddrOfOp address = find_global_address(variable);
  return address ? mlir::SymbolTable::lookupNearestSymbolFrom<omp::DeclareTargetInterface>(
                       address, address.getSymbol())
                 : nullptr;
}

} // namespace

bool is_declared_for_device(Value variable) {
  omp::DeclareTargetInterface global = find_global(variable);
  return global && (global.isDeclareTarget() || global->hasAttr(entered_mark));
}

// Flang ignores the directives in `block data`, so the device's copy of a block would lack its initial
// values.
void mark_initialized_blocks(mlir::ModuleOp module, const DirectiveTexts &directives) {
  for (const auto &[place, text] : directives.all()) {
    if (!text.starts_with("declaretarget") || !llvm::StringRef(text).contains('/'))
      continue;
    for (fir::GlobalOp block : module.getOps<fir::GlobalOp>()) {
      llvm::StringRef name = block.getSymName();
      name.consume_back("_");
      const std::string item = ("/" + name + "/").str();
      if (llvm::StringRef(text).contains(item) &&
          !llvm::Regex("link\\([^)]*" + llvm::Regex::escape(item)).match(text))
        mark_for_device(block);
    }
  }
}

// Flang makes a scalar firstprivate unless it sees the directive, and always if it is in a common block.
void share_declared_scalars(mlir::ModuleOp module) {
  using Flags = omp::ClauseMapFlags;
  module.walk([](omp::MapInfoOp map) {
    const mlir::Type type = fir::unwrapRefType(map.getVarPtr().getType());
    if (!omp::bitEnumContainsAll(map.getMapType(), Flags::implicit) || !fir::isa_trivial(type) ||
        !is_declared_for_device(map.getVarPtr()))
      return;
    map.setMapType(map.getMapType() | Flags::to | Flags::from);
    map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
  });
}

// Flang maps such a descriptor without setting its reference pointer. With `enter` it is on the device for
// good, while its data is still mapped by the program.
void enter_linked_descriptors(mlir::ModuleOp module) {
  for (fir::GlobalOp variable : module.getOps<fir::GlobalOp>())
    if (auto marks = llvm::cast<omp::DeclareTargetInterface>(*variable);
        marks.isDeclareTarget() && llvm::isa<fir::BaseBoxType>(variable.getType()) &&
        marks.getDeclareTargetCaptureClause() == omp::DeclareTargetCaptureClause::link)
      marks.setDeclareTarget(marks.getDeclareTargetDeviceType(), omp::DeclareTargetCaptureClause::enter,
                             /*automap=*/false);
}

// LLVM lists no variable of internal linkage among a program's offload entries. A saved local variable would
// so have no device copy, and `target update` would pass it by. Its symbol has the names of the procedure and
// its module in it, so no other file defines it.
void export_saved_variables(mlir::ModuleOp module) {
  for (LLVM::GlobalOp variable : module.getOps<LLVM::GlobalOp>())
    if (variable.getLinkage() == LLVM::Linkage::Internal &&
        llvm::cast<omp::DeclareTargetInterface>(*variable).isDeclareTarget())
      variable.setLinkage(LLVM::Linkage::External);
}

// If LLVM knows a map's variable for `declare target`, it ignores where a section starts, and in `target
// data` attaches nothing to a descriptor. Only the map of a `link` variable needs it to know.
void hide_declared_variables(mlir::ModuleOp module) {
  const mlir::SymbolTable symbols(module);
  module.walk([&symbols](omp::MapInfoOp map) {
    auto address = map.getVarPtr().getDefiningOp<LLVM::AddressOfOp>();
    auto variable = address ? symbols.lookup<omp::DeclareTargetInterface>(address.getGlobalName()) : nullptr;
    if (!variable || !variable.isDeclareTarget() || map.getVarPtrPtr())
      return;
    const bool has_offset = llvm::any_of(map.getBounds(), [](Value bounds) {
      return constant_of(bounds.getDefiningOp<omp::MapBoundsOp>().getLowerBound()) != 0;
    });
    const bool is_linked =
        variable.getDeclareTargetCaptureClause() == omp::DeclareTargetCaptureClause::link &&
        !is_item_of<omp::TargetUpdateOp>(map);
    if (is_linked && has_offset)
      refuse(map, "flang cannot map a section of a 'declare target link' array", "map the whole array");
    // A region copies such a variable only under `always`, and is quicker without a further argument.
    const bool copies = !is_item_of<omp::TargetOp>(map) ||
                        omp::bitEnumContainsAny(map.getMapType(), omp::ClauseMapFlags::always);
    if (is_linked ||
        !((has_offset && copies) || (is_item_of<omp::TargetDataOp>(map) && !map.getMembers().empty())))
      return;
    Builder builder(map);
    map.getVarPtrMutable().assign(builder.element(builder.getI8Type(), address, builder.number(0)));
  });
}

} // namespace ferry::fortran
